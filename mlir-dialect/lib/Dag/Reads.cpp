// Works out on which loop variables each index of each read depends.

#include "dagplan/Dialect/Dag/Reads.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

bool isByConstant(const Expr &expr, InstrId id, Opcode op) {
  return expr[id].op == op && expr[expr[id].args[1]].op == Opcode::Const;
}

/// Computes `Read::run` for an At of an array with these extents.
int64_t findRun(const Expr &expr, const Instr &read,
                ArrayRef<int64_t> extents) {
  InstrId index = read.args.back();
  int64_t run = extents.back();
  // A reshape splits one index into a remainder and quotients.
  if (extents.size() > 1 && isByConstant(expr, index, Opcode::Mod) &&
      expr[expr[index].args[1]].imm == run) {
    index = expr[index].args[0];
    InstrId before = read.args[extents.size() - 2];
    if (isByConstant(expr, before, Opcode::Mod))
      before = expr[before].args[0];
    if (expr[before].op != Opcode::FloorDiv ||
        expr[before].args != expr[read.args.back()].args)
      return 0;
    run = llvm::product_of(extents);
  }
  if (isByConstant(expr, index, Opcode::Add))
    index = expr[index].args[0];
  // The run may be one of several blocks.
  for (int side : {0, 1})
    if (expr[index].op == Opcode::Add &&
        isByConstant(expr, expr[index].args[side], Opcode::Mul))
      index = expr[index].args[1 - side];
  if (expr[index].op != Opcode::Var)
    return 0;
  const Instr &lo = expr[expr[index].args[0]], &hi = expr[expr[index].args[1]];
  return lo.op == Opcode::Const && hi.op == Opcode::Const
             ? int64_t(std::clamp<__int128>(__int128(hi.imm) - lo.imm, 0, run))
             : run;
}

} // namespace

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
    if (!extents.empty() && read.axes.back().loops >= levelBit(0))
      read.run = findRun(expr, instr, extents);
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
