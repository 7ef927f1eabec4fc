// Rewrites each view of a stack as a view of one part, or as another stack.

#include "StackViews.h"

#include "dagplan/Compiler/Transforms/Fusion/Joins.h"
#include "dagplan/Dialect/Dag/Inference.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

Value viewOfStack(OpBuilder &builder, dag::IndexOp op, dag::StackOp stack) {
  if (!op.getArrays().empty())
    return nullptr;
  auto entries = llvm::to_vector(op.getIndex());
  Attribute layers = entries[stack.getAxis()];
  entries.erase(entries.begin() + stack.getAxis());
  if (auto layer = dyn_cast<IntegerAttr>(layers))
    return dag::IndexOp::create(builder, op.getLoc(), op.getType(),
                                stack.getInputs()[layer.getInt()], ValueRange(),
                                builder.getArrayAttr(entries));
  // A slice is its start, its count and its step.
  bool takesWholeParts = llvm::equal(
      entries, dag::shapeOf(stack.getInputs()[0]),
      [](Attribute entry, int64_t extent) {
        auto slice = dyn_cast<DenseI64ArrayAttr>(entry);
        return slice && slice.asArrayRef() == ArrayRef<int64_t>{0, extent, 1};
      });
  auto slice = cast<DenseI64ArrayAttr>(layers);
  if (!takesWholeParts || !stack->hasOneUse() || slice[1] == 0)
    return nullptr;
  SmallVector<Value> parts;
  for (int64_t k = 0; k < slice[1]; ++k)
    parts.push_back(stack.getInputs()[slice[0] + k * slice[2]]);
  return dag::StackOp::create(builder, op.getLoc(), op.getType(), parts,
                              stack.getAxis());
}

/// A stack along the last axis becomes a wide join, which needs no transpose.
Value viewOfStack(OpBuilder &builder, dag::TransposeOp op, dag::StackOp stack) {
  ArrayRef<int64_t> axes = op.getAxes();
  if (!stack->hasOneUse() || axes.back() != int64_t(stack.getAxis()) ||
      !llvm::is_sorted(axes.drop_back()) ||
      stack->getNumOperands() > maxJoinWidth)
    return nullptr;
  return dag::StackOp::create(builder, op.getLoc(), op.getType(),
                              stack.getInputs(), axes.size() - 1);
}

} // namespace

void foldViewsOfStacks(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (!isa<dag::IndexOp, dag::TransposeOp>(op))
      continue;
    auto stack = op.getOperand(0).getDefiningOp<dag::StackOp>();
    if (!stack || stack->getNumOperands() <= maxNarrowJoin ||
        isMaterialized(stack) ||
        llvm::any_of(stack.getInputs(), [&](Value part) {
          return dag::dtypeOf(part) != dag::dtypeOf(stack);
        }))
      continue;
    OpBuilder builder(&op);
    Value view;
    if (auto index = dyn_cast<dag::IndexOp>(op))
      view = viewOfStack(builder, index, stack);
    else
      view = viewOfStack(builder, cast<dag::TransposeOp>(op), stack);
    if (view)
      replaceNode(&op, view);
    if (stack->use_empty())
      stack.erase();
  }
}

} // namespace dagplan::fusion
