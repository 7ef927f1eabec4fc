// Traces which receives each send depends on.

#include "dagplan/Compiler/Analysis/Messages.h"

using namespace mlir;

namespace dagplan {
namespace {

MessageEnd describeEnd(dag::MessageOpInterface op) {
  return {.peer = op.getPeerAttr().getInt(),
          .tag = toTag(op.getTag()),
          .dtype = dag::dtypeOf(op.getPayload()),
          .shape = dag::shapeOf(op.getPayload()).vec(),
          .where = dag::describeNode(op.getLoc())};
}

} // namespace

Tag toTag(Attribute tag) {
  if (auto text = dyn_cast<StringAttr>(tag))
    return text.str();
  return cast<IntegerAttr>(tag).getInt();
}

MessageSummary summarizeMessages(dag::RankOp rank) {
  MessageSummary summary{.rank = rank.getRankAttr().getInt()};
  // This maps each value that depends on some receive to the set of those
  // receives.
  llvm::DenseMap<Value, ReceiveSet> sets;
  for (dag::RecvOp recv : rank.getOps<dag::RecvOp>()) {
    sets[recv] = summary.receives.size();
    summary.receives.push_back(describeEnd(recv));
  }
  auto unite = [&](ValueRange values) -> std::optional<ReceiveSet> {
    SmallVector<ReceiveSet> parts;
    for (Value value : values)
      if (auto set = sets.find(value); set != sets.end())
        parts.push_back(set->second);
    if (parts.empty())
      return std::nullopt;
    if (llvm::all_equal(parts))
      return parts.front();
    summary.joins.emplace_back(parts.begin(), parts.end());
    return summary.receives.size() + summary.joins.size() - 1;
  };
  for (Operation &op : rank.getBody()->without_terminator()) {
    ValueRange operands = op.getOperands();
    if (auto send = dyn_cast<dag::SendOp>(op)) {
      summary.sends.push_back(
          {describeEnd(send), unite(operands.take_front())});
      operands = operands.drop_front();
    }
    if (std::optional<ReceiveSet> set = unite(operands))
      for (Value result : op.getResults())
        sets[result] = *set;
  }
  compactJoins(summary);
  return summary;
}

void setBatches(dag::RankOp rank, const MessageBatches &batches) {
  Builder builder(rank);
  auto set = [&](auto ops, ArrayRef<int64_t> values) {
    for (auto [op, batch] : llvm::zip_equal(ops, values))
      dag::batchMark.set(op, builder.getI64IntegerAttr(batch));
  };
  set(rank.getOps<dag::RecvOp>(), batches.receives);
  set(rank.getOps<dag::SendOp>(), batches.sends);
}

} // namespace dagplan
