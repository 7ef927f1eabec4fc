// Checks that the parts of a rank can run in order and cannot deadlock,
// independently of how they were chosen.

#include "dagplan/Compiler/Analysis/Partition.h"

using namespace mlir;

namespace dagplan {
namespace {

/// These return -1 for an op without the mark.
int64_t partOn(Operation *op) { return dag::partMark.valueOf(op).value_or(-1); }
int64_t batchOn(Operation *op) {
  return dag::batchMark.valueOf(op).value_or(-1);
}

/// Checks that the parts can run in order, and collects the sends and receives
/// of each. A number may be missing, because fusion can empty a part.
LogicalResult checkOrder(Block &body,
                         std::vector<SmallVector<Operation *>> &messages) {
  int64_t previous = -1;
  for (Operation &op : body) {
    int64_t part = partOn(&op);
    if (part < 0)
      return op.emitError("the node has no part");
    if (part < previous)
      return op.emitError() << "part " << part << " is out of order";
    if (part > std::exchange(previous, part))
      messages.emplace_back();
    for (Value operand : op.getOperands()) {
      int64_t from = partOn(operand.getDefiningOp());
      if (from > part || (from != part && isa<dag::ResultOp>(op)))
        return op.emitError()
               << "in part " << part << ", it cannot read from part " << from;
    }
    if (!isa<dag::MessageOpInterface>(op))
      continue;
    if (batchOn(&op) < 0)
      return op.emitError("the message has no batch");
    messages.back().push_back(&op);
  }
  return success();
}

/// If no send comes after a wait for its own batch or a later one, then every
/// message of the job is sent, by induction over the batches.
LogicalResult checkProgress(ArrayRef<SmallVector<Operation *>> messages) {
  int64_t awaited = -1;
  for (ArrayRef<Operation *> part : messages) {
    for (Operation *op : part)
      if (isa<dag::RecvOp>(op))
        awaited = std::max(awaited, batchOn(op));
    for (Operation *op : part)
      if (int64_t batch = batchOn(op); isa<dag::SendOp>(op) && batch <= awaited)
        return op->emitError()
               << "this send of batch " << batch << " follows a wait for batch "
               << awaited << ", which could deadlock";
  }
  return success();
}

LogicalResult checkPytatoForm(dag::RankOp rank,
                              ArrayRef<SmallVector<Operation *>> messages) {
  auto levelOf = [](Operation *op) {
    return batchOn(op) + (isa<dag::SendOp>(op) ? 0 : 1);
  };
  int64_t previous = -1;
  for (auto [number, part] : llvm::enumerate(messages)) {
    if (part.empty() && messages.size() == 1)
      break;
    if (part.empty() || levelOf(part.front()) <= previous ||
        !llvm::all_equal(llvm::map_range(part, levelOf)))
      return rank.emitError() << "part " << number
                              << " does not hold exactly the receives of one "
                                 "batch and the sends of the next";
    previous = levelOf(part.front());
  }
  return success();
}

} // namespace

LogicalResult checkPartition(dag::RankOp rank, PartitionMode mode) {
  std::vector<SmallVector<Operation *>> messages;
  if (failed(checkOrder(*rank.getBody(), messages)) ||
      failed(checkProgress(messages)))
    return failure();
  return mode == PartitionMode::Pytato ? checkPytatoForm(rank, messages)
                                       : success();
}

} // namespace dagplan
