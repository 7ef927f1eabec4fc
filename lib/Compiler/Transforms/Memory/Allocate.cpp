#include "dagplan/Compiler/Transforms/Memory/Passes.h"
#include "dagplan/Dialect/Plan/Placement.h"
#include "dagplan/Format/Plan.h"
#include "dagplan/Solvers/Allocation/Allocation.h"
#include "dagplan/Solvers/Placement/Region.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Verify/CheckAllocation.h"

using namespace mlir;

namespace dagplan::memory {
#define GEN_PASS_DEF_ALLOCATE
#include "dagplan/Compiler/Transforms/Memory/Passes.h.inc"

namespace {

struct Sizes {
  int64_t bytes = 0, maxLive = 0;
};

/// On several devices, a buffer may reuse only pages that have its owners.
allocation::Solution solve(Block &block,
                           ArrayRef<allocation::Request> requests) {
  auto rank = dyn_cast<plan::RankOp>(block.getParentOp());
  plan::DevicesAttr devices = rank ? plan::devicesOf(rank) : nullptr;
  if (!devices)
    return allocation::solve(requests);
  std::vector<format::Placement> placements;
  for (auto buffer : block.getOps<plan::ArenaOp>())
    placements.push_back(plan::placementOf(buffer, devices));
  placement::Region region =
      placement::packByOwner(requests, placements, devices.getPageBytes());
  plan::setArenaPages(rank, region.pages);
  return region.layout;
}

/// Places the buffers that `BufferOp`s define in `block`. Time is the position
/// in the block, so a buffer is in use for the whole of a group that names it.
template <typename BufferOp>
Sizes place(Block &block) {
  DenseMap<Operation *, int64_t> times;
  for (Operation &op : block)
    times.try_emplace(&op, times.size());
  std::vector<allocation::Request> requests;
  for (BufferOp buffer : block.getOps<BufferOp>()) {
    allocation::Request request{INT64_MAX, 0, plan::bytesOf(buffer),
                                format::alignment};
    for (Operation *user : plan::actionsUsing(buffer)) {
      int64_t time = times.at(block.findAncestorOpInBlock(*user));
      request.start = std::min(request.start, time);
      request.end = std::max(request.end, time + 1);
    }
    request.start = std::min(request.start, request.end);
    requests.push_back(request);
  }
  allocation::Solution solution = solve(block, requests);
  if (std::optional<std::string> fault = allocation::check(requests, solution))
    throw Error("the allocator is at fault: " + *fault);
  for (auto [buffer, offset] :
       llvm::zip_equal(block.getOps<BufferOp>(), solution.offsets))
    buffer.setOffset(offset);
  return {solution.bytes, allocation::maxLive(requests)};
}

void allocate(plan::RankOp rank) {
  Sizes arena = place<plan::ArenaOp>(*rank.getBody());
  Sizes scratch;
  for (auto group : rank.getOps<plan::GroupOp>()) {
    Sizes sizes = place<plan::TileOp>(*group.getBody());
    scratch = {std::max(scratch.bytes, sizes.bytes),
               std::max(scratch.maxLive, sizes.maxLive)};
  }
  rank.setArenaBytes(arena.bytes);
  rank.setScratchBytes(scratch.bytes);
  rank.setMaxLiveBytes(arena.maxLive + scratch.maxLive);
}

struct AllocatePass : impl::AllocateBase<AllocatePass> {
  void runOnOperation() override {
    try {
      allocate(getOperation());
    } catch (const Error &error) {
      getOperation().emitError(error.what());
      signalPassFailure();
    }
  }
};

} // namespace
} // namespace dagplan::memory
