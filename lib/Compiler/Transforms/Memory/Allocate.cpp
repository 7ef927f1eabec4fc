// Gives offsets to the buffers that share memory: temporaries, tile buffers and
// constants.

#include "dagplan/Compiler/Transforms/Memory/Passes.h"
#include "dagplan/Solvers/Allocation/Allocation.h"
#include "dagplan/Solvers/Placement/Region.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Verify/CheckAllocation.h"

using namespace mlir;

namespace dagplan::memory {
#define GEN_PASS_DEF_ALLOCATE
#define GEN_PASS_DEF_PACKCONSTANTS
#include "dagplan/Compiler/Transforms/Memory/Passes.h.inc"

namespace {

struct Sizes {
  int64_t bytes = 0, maxLive = 0;
};

/// Packs one request for each of the `buffers` of a rank with several devices.
placement::Region packByOwner(ArrayRef<allocation::Request> requests,
                              auto buffers, plan::DevicesAttr devices) {
  std::vector<format::Placement> placements;
  for (auto buffer : buffers) {
    assert(buffer.getPlacementAttr() && "all of a rank's buffers are placed");
    // A placement may count the pages at an offset that is about to change.
    placements.push_back(
        placement::placedAt(buffer.getPlacementAttr().toRecord(), 0,
                            plan::bytesOf(buffer), devices.getPageBytes()));
  }
  return placement::packByOwner(requests, placements, devices.getPageBytes());
}

ArrayAttr toPageList(MLIRContext *context, ArrayRef<format::PageRun> pages) {
  return ArrayAttr::get(
      context, plan::toAttrs<plan::PagesAttr, Attribute>(context, pages));
}

/// Returns the size and lifetime of each buffer that a `BufferOp` in `block`
/// defines. Time is the position in the block, so an arena buffer is live for
/// the whole of a group that uses it.
template <typename BufferOp>
std::vector<allocation::Request> findLifetimes(Block &block) {
  std::vector<allocation::Request> requests;
  DenseMap<Value, size_t> positions;
  int64_t end = 0;
  for (Operation &op : block) {
    int64_t time = end++;
    if (auto buffer = dyn_cast<BufferOp>(op)) {
      positions[buffer] = requests.size();
      requests.push_back({0, 0, plan::bytesOf(buffer), format::alignment});
    } else if (auto action = dyn_cast<plan::ActionOpInterface>(op)) {
      action.visitEffects([&](Value buffer, plan::Effect) {
        auto found = positions.find(buffer);
        if (found == positions.end())
          return;
        allocation::Request &request = requests[found->second];
        if (request.end == 0)
          request.start = time;
        request.end = time + 1;
      });
    }
  }
  // What a launch with a warm-up writes must last into the next tiles.
  for (auto launch : block.getOps<plan::LaunchOp>())
    for (Value buffer : launch.getWrites())
      if (auto found = positions.find(buffer);
          launch.getWarmUp() && found != positions.end()) {
        requests[found->second].start = 0;
        requests[found->second].end = end;
      }
  return requests;
}

/// Checks the solver's answer, and gives the buffers their offsets.
Sizes applySolution(auto buffers, ArrayRef<allocation::Request> requests,
                    const allocation::Solution &solution) {
  if (std::optional<std::string> fault = allocation::check(requests, solution))
    throw Error("the allocator is at fault: " + *fault);
  for (auto [buffer, offset] : llvm::zip_equal(buffers, solution.offsets))
    buffer.setOffset(offset);
  return {solution.bytes, allocation::maxLive(requests)};
}

Sizes allocateArena(plan::RankOp rank) {
  auto buffers = rank.getOps<plan::ArenaOp>();
  auto requests = findLifetimes<plan::ArenaOp>(*rank.getBody());
  if (!rank.getDevices())
    return applySolution(buffers, requests, allocation::solve(requests));
  placement::Region region =
      packByOwner(requests, buffers, rank.getDevicesAttr());
  rank.setArenaPagesAttr(toPageList(rank.getContext(), region.pages));
  return applySolution(buffers, requests, region.layout);
}

/// A kernel goes through many buffers of the tile scratch in step. If they lay
/// a multiple of 4 KiB apart, they would all compete for one set of the cache.
void padAgainstAliasing(allocation::Request &request) {
  constexpr int64_t roundBytes = 2048, padding = 192;
  if (request.size > 0 && request.size % roundBytes == 0)
    request.size += padding;
}

void allocate(plan::RankOp rank) {
  Sizes arena = allocateArena(rank);
  Sizes scratch;
  for (auto group : rank.getOps<plan::GroupOp>()) {
    auto requests = findLifetimes<plan::TileOp>(*group.getBody());
    llvm::for_each(requests, padAgainstAliasing);
    Sizes sizes = applySolution(group.getOps<plan::TileOp>(), requests,
                                allocation::solve(requests));
    scratch = {std::max(scratch.bytes, sizes.bytes),
               std::max(scratch.maxLive, sizes.maxLive)};
  }
  rank.setArenaBytes(arena.bytes);
  rank.setScratchBytes(scratch.bytes);
  rank.setMaxLiveBytes(arena.maxLive + scratch.maxLive);
}

void packConstants(plan::RankOp rank) {
  auto keyOf = [](plan::ConstantOp constant) {
    return std::pair(constant.getData(), constant.getPlacementAttr());
  };
  llvm::MapVector<std::pair<dag::DataAttr, plan::PlacementAttr>,
                  plan::ConstantOp>
      distinct;
  std::vector<allocation::Request> requests;
  for (auto constant : rank.getOps<plan::ConstantOp>())
    if (distinct.try_emplace(keyOf(constant), constant).second)
      requests.push_back({0, 1, plan::bytesOf(constant), format::alignment});

  allocation::Solution layout;
  if (plan::DevicesAttr devices = rank.getDevicesAttr()) {
    placement::Region region =
        packByOwner(requests, distinct.values(), devices);
    rank.setConstantPagesAttr(toPageList(rank.getContext(), region.pages));
    layout = std::move(region.layout);
  } else {
    // All constants are always live, so they simply follow each other.
    for (const allocation::Request &request : requests) {
      layout.offsets.push_back(alignUp(layout.bytes, format::alignment));
      layout.bytes = layout.offsets.back() + request.size;
    }
  }
  rank.setConstantBytes(
      applySolution(distinct.values(), requests, layout).bytes);
  for (auto constant : rank.getOps<plan::ConstantOp>())
    constant.setOffsetAttr(distinct.lookup(keyOf(constant)).getOffsetAttr());
}

LogicalResult runOnRank(void (*run)(plan::RankOp), plan::RankOp rank) {
  try {
    run(rank);
  } catch (const Error &error) {
    return rank.emitError(error.what());
  }
  return success();
}

struct AllocatePass : impl::AllocateBase<AllocatePass> {
  void runOnOperation() override {
    if (failed(runOnRank(allocate, getOperation())))
      signalPassFailure();
  }
};

struct PackConstantsPass : impl::PackConstantsBase<PackConstantsPass> {
  void runOnOperation() override {
    if (failed(runOnRank(packConstants, getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace dagplan::memory
