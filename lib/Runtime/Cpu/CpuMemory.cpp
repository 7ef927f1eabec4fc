// Lays out a CPU rank's arena, inputs and outputs in one block of memory.

#include "CpuMemory.h"

#include "Runtime/Core/Engine.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <set>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

/// Lays regions end to end. Large ones start at different offsets within 4 KiB,
/// which is the period of the L1 cache's sets and of false store forwarding, so
/// that arrays that are traversed together do not evict each other.
class RegionCursor {
public:
  int64_t add(int64_t bytes) {
    constexpr int64_t period = 4096, stagger = 11 * alignment;
    int64_t start = end;
    if (bytes >= period)
      start = alignUp(end, period) + largeRegions++ * stagger % period;
    end = alignUp(start + bytes, alignment);
    if (end > maxArrayBytes)
      fail("the arrays need more than ", maxArrayBytes, " bytes");
    return start;
  }

  /// The padding lets kernels load a whole vector at the end of the last array.
  int64_t total() const { return end + alignment; }

private:
  int64_t end = 0, largeRegions = 0;
};

} // namespace

int64_t minCpuEngineBytes(const RankPlan &plan, bool sharesMemory) {
  std::set<BufferId> paged;
  std::vector<std::pair<BufferId, BufferId>> states = statePairs(plan);
  for (size_t k = 0; plan.checkpoint && k < states.size(); ++k)
    if (plan.checkpoint->states[k].pageBytes > 0)
      paged.insert({states[k].first, states[k].second});
  // A job that borrows its arena may find that it exists already.
  int64_t bytes = sharesMemory && plan.messages.empty() ? 0 : plan.arenaBytes;
  int64_t constantBytes = 0;
  for (const Buffer &buffer : plan.buffers)
    if (buffer.space == Space::Constant)
      constantBytes = std::max(constantBytes, buffer.offset + byteSize(buffer));
  bytes = std::min(bytes + constantBytes, maxArrayBytes);
  for (BufferId id = 0; !sharesMemory && id < std::ssize(plan.buffers); ++id)
    if (const Buffer &buffer = plan.buffers[id];
        (buffer.space == Space::Input || buffer.space == Space::Output) &&
        !paged.contains(id))
      bytes = std::min(bytes + byteSize(buffer), maxArrayBytes);
  return bytes;
}

CpuMemory::CpuMemory(const RankPlan &plan, const std::filesystem::path &folder,
                     Workers &workers, bool sharesMemory, bool ownsArena)
    : plan(plan), workers(workers), regions(plan, workers),
      constants(plan, folder, /*shares=*/sharesMemory, workers, regions),
      states(statePairs(plan)) {
  std::set<BufferId> ofStates;
  for (auto [input, output] : states)
    ofStates.insert({input, output});
  for (size_t k = 0; plan.checkpoint && k < states.size(); ++k)
    if (int64_t pageBytes = plan.checkpoint->states[k].pageBytes)
      for (BufferId id : std::set{states[k].first, states[k].second})
        paged[id] =
            MappedMemory::onDemand(byteSize(plan.buffers[id]) + alignment,
                                   pageBytes, "the paged states");

  RegionCursor cursor;
  int64_t step = cursor.add(sizeof(int64_t));
  int64_t arena = cursor.add(ownsArena ? plan.arenaBytes : 0);
  std::vector<Region> used;
  if (ownsArena)
    used = regions.in(Space::Arena, arena);
  else
    workers.needArena(plan.arenaBytes + alignment, regions.in(Space::Arena));
  std::vector<int64_t> offsets(plan.buffers.size(), step);
  for (BufferId id = 0; id < std::ssize(plan.buffers); ++id) {
    const Buffer &buffer = plan.buffers[id];
    int64_t bytes = byteSize(buffer);
    if (buffer.space != Space::Input && buffer.space != Space::Output)
      continue;
    if (bytes > 0 && !ofStates.contains(id))
      ownMemory.try_emplace(id);
    if ((!sharesMemory || !isMovable(id)) && !paged.contains(id)) {
      offsets[id] = cursor.add(bytes);
      used.push_back(regions.at(id, offsets[id]));
    }
  }

  pages = workers.map(cursor.total(), "the arrays", std::move(used));
  stepNumber = reinterpret_cast<int64_t *>(pages.data() + step);
  for (int64_t offset : offsets)
    addresses.push_back({pages.data() + offset});
  for (BufferId id = 0; id < std::ssize(plan.buffers); ++id)
    if (const Buffer &buffer = plan.buffers[id];
        buffer.space == Space::Constant && byteSize(buffer) > 0)
      lend(id, constants.addressOf(buffer));
  for (const auto &[id, own] : paged)
    lend(id, own.data());
  if (ownsArena)
    moveArena(pages.data() + arena);
  if (!sharesMemory)
    for (auto &[id, own] : ownMemory)
      own.data = addresses[id].at(0);
  linkStates();
}

/// Each state's input takes over the memory of its output. That links the
/// buffers into chains, which end at an Output buffer, and into cycles. The
/// Output buffer of a chain gets the memory of the input at its start.
void CpuMemory::linkStates() {
  std::map<BufferId, BufferId> sources(states.begin(), states.end());
  std::set<BufferId> passedOn;
  for (auto [input, output] : states)
    passedOn.insert(output);
  for (bool isChain : {true, false})
    for (auto [first, output] : states) {
      if (first == output || !sources.contains(first) ||
          (isChain && passedOn.contains(first)))
        continue;
      std::vector<BufferId> buffers{first};
      while (auto link = sources.extract(buffers.back()))
        if (link.mapped() != first)
          buffers.push_back(link.mapped());
      std::vector<char *> &cycle = cycles.emplace_back(buffers.size());
      for (size_t k = 0; k < buffers.size(); ++k) {
        cycle[k] = addresses[buffers[k]].fixed;
        addresses[buffers[k]] = {nullptr, cycle, k};
      }
    }
}

void CpuMemory::reclaim(BufferId id) {
  OwnMemory &own = ownMemory.at(id);
  if (!own.data) {
    own.pages = workers.map(byteSize(plan.buffers[id]), "the arrays",
                            {regions.at(id, 0)});
    own.data = own.pages.data();
  }
  lend(id, own.data);
}

void CpuMemory::moveArena(char *start) {
  if (start == arenaStart)
    return;
  arenaStart = start;
  for (BufferId id = 0; id < std::ssize(plan.buffers); ++id)
    if (plan.buffers[id].space == Space::Arena)
      lend(id, start + plan.buffers[id].offset);
}

void CpuMemory::skipSteps(int64_t steps) {
  for (std::vector<char *> &cycle : cycles) {
    int64_t length = std::ssize(cycle);
    std::ranges::rotate(cycle,
                        cycle.begin() + (length - steps % length) % length);
  }
}

} // namespace dagplan::runtime
