// Marks each op with its part, sorts the ops by part, and checks the result.

#include "dagplan/Compiler/Transforms/Graph/Passes.h"

#include "mlir/IR/Threading.h"

using namespace mlir;

namespace dagplan {

#define GEN_PASS_DEF_PARTITIONPASS
#define GEN_PASS_DEF_CHECKPARTITIONPASS
#include "dagplan/Compiler/Transforms/Graph/Passes.h.inc"

namespace {

LogicalResult forEachRank(ModuleOp module,
                          function_ref<LogicalResult(dag::RankOp)> action) {
  return failableParallelForEach(module.getContext(),
                                 llvm::to_vector(module.getOps<dag::RankOp>()),
                                 action);
}

LogicalResult checkMessagesAreReady(dag::RankOp rank) {
  for (Operation &op : *rank.getBody()) {
    if (isa<dag::MessageOpInterface>(op) && !dag::batchMark.of(&op))
      return op.emitError("it has no batch: run dagplan-match-messages first");
    if (isa<dag::SendOp>(op) && op.getNumResults() > 0)
      return op.emitError(
          "a send that passes a value on cannot be given a part");
  }
  return success();
}

LogicalResult partitionRank(dag::RankOp rank, PartitionMode mode) {
  if (failed(checkMessagesAreReady(rank)))
    return failure();
  Block &body = *rank.getBody();
  std::vector<int64_t> parts = partition(rank, mode);
  std::vector<std::vector<Operation *>> members(parts.back() + 1);
  for (auto [op, part] : llvm::zip_equal(body, parts))
    members[part].push_back(&op);
  Builder builder(rank);
  for (int64_t part = 0; part < std::ssize(members); ++part) {
    IntegerAttr number = builder.getI64IntegerAttr(part);
    // Most ops have the same attributes, and so get the same dictionary.
    DenseMap<DictionaryAttr, DictionaryAttr> known;
    for (Operation *op : members[part]) {
      DictionaryAttr &updated = known[op->getRawDictionaryAttrs()];
      if (updated)
        op->setDiscardableAttrs(updated);
      else
        dag::partMark.set(op, number);
      updated = op->getRawDictionaryAttrs();
      op->moveBefore(&body, body.end());
    }
  }
  return checkPartition(rank, mode);
}

struct PartitionPass : impl::PartitionPassBase<PartitionPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachRank(getOperation(), [&](dag::RankOp rank) {
          return partitionRank(rank, mode);
        })))
      signalPassFailure();
  }
};

struct CheckPartitionPass : impl::CheckPartitionPassBase<CheckPartitionPass> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (failed(forEachRank(getOperation(), [&](dag::RankOp rank) {
          return dag::checkUngrouped(rank, [&](Operation *flat) {
            return checkPartition(cast<dag::RankOp>(flat), mode);
          });
        })))
      signalPassFailure();
  }
};

} // namespace
} // namespace dagplan
