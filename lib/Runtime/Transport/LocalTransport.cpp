// Carries messages between ranks of one process by copying memory.

#include "dagplan/Runtime/Transport/Transport.h"

#include <algorithm>
#include <cassert>
#include <map>

namespace dagplan::runtime {
namespace {

/// The two routes may be cut into blocks differently, but are equally long.
void copyBlocks(const Route &from, const Route &to) {
  auto next = to.blocks.begin();
  std::span<char> target;
  for (std::span<char> block : from.blocks)
    while (!block.empty()) {
      while (target.empty())
        target = *next++;
      size_t count = std::min(block.size(), target.size());
      std::copy_n(block.data(), count, target.data());
      block = block.subspan(count);
      target = target.subspan(count);
    }
}

/// Copies a message when the second of its two ends starts.
class LocalTransport final : public Transport {
public:
  int64_t open(const Route &route) override {
    int64_t handle = std::ssize(ends);
    ends.push_back({route});
    auto [first, isNew] =
        firstEnds.try_emplace({route.src, route.dst, route.channel}, handle);
    if (!isNew) {
      ends[handle].partner = first->second;
      ends[first->second].partner = handle;
    }
    return handle;
  }

  void start(int64_t handle) override {
    End &end = ends[handle];
    assert(!end.inFlight && "a message is started once in a step");
    end.inFlight = true;
    if (end.partner < 0 || !ends[end.partner].inFlight)
      return;
    End *sender = &end, *receiver = &ends[end.partner];
    if (end.route.direction == format::Direction::Receive)
      std::swap(sender, receiver);
    sender->sentBytes = receiver->sentBytes = sender->route.bytes();
    if (receiver->sentBytes == receiver->route.bytes())
      copyBlocks(sender->route, receiver->route);
    sender->inFlight = receiver->inFlight = false;
  }

  void progress() override {}

  std::optional<int64_t> finished(int64_t handle) override {
    if (ends[handle].inFlight)
      return std::nullopt;
    return ends[handle].sentBytes;
  }

private:
  struct End {
    Route route;
    int64_t partner = -1, sentBytes = 0;
    bool inFlight = false;
  };

  std::vector<End> ends;
  std::map<std::tuple<int64_t, int64_t, int64_t>, int64_t> firstEnds;
};

} // namespace

std::unique_ptr<Transport> makeLocalTransport() {
  return std::make_unique<LocalTransport>();
}

} // namespace dagplan::runtime
