// Pairs the sends and receives of all ranks, and gives each its batch.

#include "dagplan/Compiler/Transforms/Graph/Passes.h"

#include "dagplan/Compiler/Analysis/Messages.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Verify/Levelling.h"

#include "mlir/IR/Threading.h"

using namespace mlir;

namespace dagplan {

#define GEN_PASS_DEF_MATCHMESSAGESPASS
#include "dagplan/Compiler/Transforms/Graph/Passes.h.inc"

namespace {

/// Checks that `ranks`, which is sorted, has each rank of the world once.
LogicalResult checkWholeWorld(MutableArrayRef<dag::RankOp> ranks) {
  if (ranks.empty())
    return success();
  dag::RankOp first = ranks.front();
  uint64_t expected = 0;
  for (dag::RankOp rank : ranks) {
    if (rank.getRank() < expected ||
        rank.getWorldSize() != first.getWorldSize())
      return rank.emitError("the rank is repeated, or is of another world");
    if (rank.getRank() > expected)
      break;
    ++expected;
  }
  if (expected < first.getWorldSize())
    return first.emitError()
           << "world_size is " << first.getWorldSize()
           << ", but the graph of rank " << expected << " is not given";
  return success();
}

LogicalResult matchMessages(ModuleOp module) {
  auto ranks = llvm::to_vector(module.getOps<dag::RankOp>());
  std::ranges::sort(ranks, {}, [](dag::RankOp rank) { return rank.getRank(); });
  if (failed(checkWholeWorld(ranks)))
    return failure();
  std::vector<MessageSummary> summaries(ranks.size());
  parallelFor(module.getContext(), 0, ranks.size(),
              [&](size_t r) { summaries[r] = summarizeMessages(ranks[r]); });
  std::vector<MessageBatches> batches;
  try {
    batches = levelMessages(summaries);
  } catch (const Error &error) {
    // The message already names the nodes, so it gets no location.
    return emitError(UnknownLoc::get(module.getContext()), error.what());
  }
  for (auto [rank, own] : llvm::zip_equal(ranks, batches))
    setBatches(rank, own);
  return success();
}

struct MatchMessagesPass : impl::MatchMessagesPassBase<MatchMessagesPass> {
  void runOnOperation() override {
    if (failed(matchMessages(getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace dagplan
