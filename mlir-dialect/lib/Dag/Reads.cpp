// Works out on which loop variables each index of each read depends.

#include "dagplan/Dialect/Dag/Reads.h"

using namespace mlir;

namespace dagplan::dag {

LoopSet Read::loops() const {
  LoopSet all = 0;
  for (const Axis &axis : axes)
    all |= axis.loops;
  return all;
}

std::optional<int64_t> Read::axisFollowing(LoopSet variable) const {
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
  SmallVector<LoopSet, 16> loops;
  for (auto [id, instr] : llvm::enumerate(expr.instrs)) {
    loops.push_back(freeLoops(instr, expr.instrs, loops));
    if (instr.op == Opcode::Var)
      boundLoops |= loops.back() & (levelBit(0) - 1);
    isShapeless &= instr.op != Opcode::Index && instr.op != Opcode::Var;
    if (instr.op != Opcode::Operand && instr.op != Opcode::At)
      continue;
    Read &read = all.emplace_back(Read{InstrId(id), operands[instr.imm]});
    ArrayRef<int64_t> extents = shapeOf(read.array);
    read.isElementwise = extents == shape;
    for (auto [axis, extent] : llvm::enumerate(extents)) {
      Read::Axis &entry = read.axes.emplace_back();
      if (instr.op == Opcode::At) {
        const Instr &index = expr[instr.args[axis]];
        entry = {loops[instr.args[axis]],
                 index.op == Opcode::Var ||
                     (index.op == Opcode::Index && shape[index.imm] == extent)};
      } else if (extent != 1) {
        entry = {axisBit(int64_t(axis + shape.size() - extents.size())), true};
      }
      read.isElementwise &=
          extent == 1 ||
          (entry.isPlain && entry.loops == axisBit(int64_t(axis)));
    }
    loops.back() = read.loops();
    isShapeless &= read.isElementwise || sizeOf(read.array) == 1;
  }
}

std::optional<int64_t> Reads::reuseAxis(ArrayRef<int64_t> shape,
                                        int64_t rowAxis) const {
  // An axis of this length fills the registers with sums, so among such axes
  // the last one is taken.
  constexpr int64_t enoughSums = 12;
  std::optional<int64_t> best;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    auto isReused = [&](const Read &read) {
      return read.isInReduction() && (read.loops() & axisBit(rowAxis)) &&
             !(read.loops() & axisBit(axis));
    };
    if (shape[axis] >= std::min(best ? shape[*best] : 2, enoughSums) &&
        llvm::any_of(all, isReused))
      best = axis;
  }
  return best;
}

} // namespace dagplan::dag
