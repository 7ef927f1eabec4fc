#include "dagplan/Compiler/Transforms/Fusion/Reads.h"

using namespace mlir;

namespace dagplan::fusion {

std::optional<int64_t> integerAttr(Operation *op, StringRef name) {
  if (auto attr = dyn_cast_or_null<IntegerAttr>(op->getDiscardableAttr(name)))
    return attr.getValue().getSExtValue();
  return std::nullopt;
}

dag::LoopSet Read::loops() const {
  dag::LoopSet all = 0;
  for (const Axis &axis : axes)
    all |= axis.loops;
  return all;
}

std::optional<int64_t> Read::axisFollowing(dag::LoopSet variable) const {
  std::optional<int64_t> found;
  for (auto [position, axis] : llvm::enumerate(axes)) {
    if (!(axis.loops & variable))
      continue;
    if (found || !axis.isPlain || axis.loops != variable)
      return std::nullopt;
    found = position;
  }
  return found;
}

Reads::Reads(const Expr &expr, ValueRange operands, ArrayRef<int64_t> shape) {
  SmallVector<dag::LoopSet, 16> loops;
  for (auto [id, instr] : llvm::enumerate(expr.instrs)) {
    loops.push_back(dag::freeLoops(instr, expr.instrs, loops));
    if (instr.op == Opcode::Var)
      boundLoops |= loops.back() & (dag::levelBit(0) - 1);
    isShapeless &= instr.op != Opcode::Index && instr.op != Opcode::Var;
    if (!scalar::isRead(instr))
      continue;
    Read &read = all.emplace_back(Read{InstrId(id), operands[instr.imm]});
    ArrayRef<int64_t> extents = dag::shapeOf(read.array);
    read.isElementwise = extents == shape;
    for (auto [axis, extent] : llvm::enumerate(extents)) {
      Read::Axis &entry = read.axes.emplace_back();
      if (instr.op == Opcode::At) {
        const Instr &index = expr[instr.args[axis]];
        entry = {loops[instr.args[axis]],
                 index.op == Opcode::Var ||
                     (index.op == Opcode::Index && shape[index.imm] == extent)};
      } else if (extent != 1) {
        entry = {dag::axisBit(int64_t(axis + shape.size() - extents.size())),
                 true};
      }
      read.isElementwise &=
          extent == 1 ||
          (entry.isPlain && entry.loops == dag::axisBit(int64_t(axis)));
    }
    loops.back() = read.loops();
    isShapeless &= read.isElementwise || dag::sizeOf(read.array) == 1;
  }
}

std::optional<int64_t> Reads::reuseAxis(ArrayRef<int64_t> shape,
                                        int64_t rowAxis) const {
  constexpr int64_t enoughSums = 12;
  std::optional<int64_t> best;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    auto isReused = [&](const Read &read) {
      return read.isInReduction() && (read.loops() & dag::axisBit(rowAxis)) &&
             !(read.loops() & dag::axisBit(axis));
    };
    if (shape[axis] >= std::min(best ? shape[*best] : 2, enoughSums) &&
        llvm::any_of(all, isReused))
      best = axis;
  }
  return best;
}

} // namespace dagplan::fusion
