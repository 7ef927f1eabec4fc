#include "Peers.h"

#include "dagplan/Runtime/Core/HostMemory.h"
#include "dagplan/Support/Error.h"

#include <algorithm>
#include <array>

namespace dagplan::checkpoint {

void Peers::enter(std::string_view next) const {
  phase = next;
  announce(false);
}

void Peers::announce(bool awaitsPeers) const {
  for (runtime::Rank *rank : ranks)
    if (rank->observer)
      rank->observer->onCheckpoint(
          phase.empty() && awaitsPeers ? "agree" : phase, awaitsPeers);
}

void Peers::sum(std::span<uint64_t> values) const {
  if (!communicator)
    return;
  announce(true);
  communicator->sum(values);
  announce(false);
}

std::vector<std::string> Peers::gather(std::vector<std::string> own) const {
  if (!communicator)
    return own;
  announce(true);
  own = communicator->gather(own.front());
  announce(false);
  return own;
}

int64_t Peers::memoryLeftFor(int64_t bytes) const {
  return runtime::roomAfterEarlierRanks(
      runtime::sumDemands(communicator, bytes, ControlGroups().memoryLimits()));
}

std::string Peers::broadcast(std::string text) const {
  if (!communicator)
    return text;
  announce(true);
  text = communicator->broadcast(std::move(text));
  announce(false);
  return text;
}

std::optional<std::string>
Peers::findFault(const std::function<void()> &action) const {
  std::string fault;
  try {
    action();
  } catch (const std::exception &error) {
    fault = error.what();
  }
  std::array<uint64_t, 1> faults{!fault.empty()};
  sum(faults);
  if (faults[0] == 0)
    return std::nullopt;
  std::vector<std::string> all = gather({fault});
  auto first = std::ranges::find_if_not(all, &std::string::empty);
  return broadcast(first == all.end() ? "" : *first);
}

void Peers::together(const std::function<void()> &action) const {
  if (std::optional<std::string> fault = findFault(action))
    throw Error(*fault);
}

std::string Peers::onFirst(const std::function<std::string()> &action) const {
  std::string result;
  together([&] {
    if (isFirst())
      result = action();
  });
  return broadcast(std::move(result));
}

} // namespace dagplan::checkpoint
