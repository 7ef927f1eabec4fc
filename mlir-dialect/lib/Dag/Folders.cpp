// Folds ops that only copy their operand, and merges pairs of rolls, transposes
// and reshapes.

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Rules/EinsumSpec.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

/// Whether a mark says how the op's own result is stored. A fold must then
/// neither remove the op nor bypass it.
bool isPinned(Operation *op) {
  return materializedMark.of(op) || storedMark.of(op) || layoutMark.of(op) ||
         placementMark.of(op);
}

/// Folds an op that leaves the elements of `source` where they are.
OpFoldResult foldCopy(Operation *op, Value source) {
  if (isPinned(op) || source.getType() != op->getResult(0).getType())
    return {};
  return source;
}

template <typename Op>
Op unpinnedProducerOfSameKind(Op op) {
  auto producer = op.getInput().template getDefiningOp<Op>();
  return producer && !isPinned(producer) ? producer : nullptr;
}

} // namespace

OpFoldResult MapOp::fold(FoldAdaptor /*adaptor*/) {
  const Instr &root = getExpr().getValue().root();
  if (root.op != Opcode::Operand)
    return {};
  return foldCopy(*this, getInputs()[root.imm]);
}

OpFoldResult EinsumOp::fold(FoldAdaptor /*adaptor*/) {
  rules::EinsumLabels labels = rules::parseEinsumSpec(getSpec());
  if (labels.operands.size() != 1 || labels.operands.front() != labels.result)
    return {};
  return foldCopy(*this, getInputs().front());
}

OpFoldResult ConcatenateOp::fold(FoldAdaptor /*adaptor*/) {
  // If one operand has the result's type, the others are empty.
  for (Value input : getInputs())
    if (input.getType() == getType())
      return foldCopy(*this, input);
  return {};
}

OpFoldResult RollOp::fold(FoldAdaptor /*adaptor*/) {
  if (getShift() == 0)
    return foldCopy(*this, getInput());
  RollOp inner = unpinnedProducerOfSameKind(*this);
  if (!inner || inner.getAxis() != getAxis())
    return {};
  setShift((getShift() + inner.getShift()) % shapeOf(*this)[getAxis()]);
  getInputMutable().assign(inner.getInput());
  return getResult();
}

OpFoldResult TransposeOp::fold(FoldAdaptor /*adaptor*/) {
  if (llvm::is_sorted(getAxes()))
    return foldCopy(*this, getInput());
  TransposeOp inner = unpinnedProducerOfSameKind(*this);
  if (!inner)
    return {};
  setAxes(llvm::map_to_vector(
      getAxes(), [&](int64_t axis) { return inner.getAxes()[axis]; }));
  getInputMutable().assign(inner.getInput());
  return getResult();
}

OpFoldResult ReshapeOp::fold(FoldAdaptor /*adaptor*/) {
  if (getInput().getType() == getType())
    return foldCopy(*this, getInput());
  ReshapeOp inner = unpinnedProducerOfSameKind(*this);
  if (!inner || inner.getFortran() != getFortran())
    return {};
  getInputMutable().assign(inner.getInput());
  return getResult();
}

OpFoldResult IndexOp::fold(FoldAdaptor /*adaptor*/) {
  // With the operand's type, a forward slice is the whole axis.
  bool forward = llvm::all_of(getIndex(), [](Attribute entry) {
    auto slice = dyn_cast<DenseI64ArrayAttr>(entry);
    return slice && slice[2] > 0;
  });
  return forward ? foldCopy(*this, getInput()) : OpFoldResult();
}

} // namespace dagplan::dag
