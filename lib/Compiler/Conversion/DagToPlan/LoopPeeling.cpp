// Narrows an axis to the longest stretch between the positions where a
// comparison, a clamp or a remainder changes its behaviour.

#include "LoopPeeling.h"

using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Returns c if `id` is the index along `axis` plus the constant c.
std::optional<int64_t> shiftOf(const Expr &expr, InstrId id, int64_t axis) {
  int64_t shift = 0;
  if (expr[id].op == Opcode::Add &&
      expr[expr[id].args[1]].op == Opcode::Const) {
    shift = expr[expr[id].args[1]].imm;
    id = expr[id].args[0];
  }
  if (expr[id].op == Opcode::Index && expr[id].imm == axis)
    return shift;
  return std::nullopt;
}

/// Returns the positions inside `range` at which some instruction changes its
/// behaviour.
llvm::SmallVector<int64_t> findBreaks(const MainRange &range, int64_t axis) {
  const Expr &expr = range.body.expr;
  llvm::SmallVector<int64_t> breaks;
  auto add = [&](__int128 position) {
    if (position > range.lo && position < range.hi)
      breaks.push_back(static_cast<int64_t>(position));
  };
  for (const Instr &instr : expr.instrs) {
    if (instr.op != Opcode::Mod && instr.op != Opcode::Min &&
        instr.op != Opcode::Max && !rules::isComparison(instr.op))
      continue;
    for (int side : {0, 1}) {
      std::optional<int64_t> shift = shiftOf(expr, instr.args[side], axis);
      const Instr &bound = expr[instr.args[1 - side]];
      if (!shift || bound.op != Opcode::Const)
        continue;
      __int128 meeting = __int128(bound.imm) - *shift;
      if (instr.op != Opcode::Mod) {
        add(meeting);
        add(meeting + 1);
      } else if (side == 0 && bound.imm > 0 &&
                 bound.imm >= range.hi - range.lo) {
        add(range.lo +
            ((meeting - range.lo) % bound.imm + bound.imm) % bound.imm);
      }
    }
  }
  return breaks;
}

} // namespace

MainRange findMainRange(const Stage &stage, int64_t axis) {
  // Each round can find what the one before exposed, such as the other half of
  // a clamp.
  constexpr int maxRounds = 4;
  MainRange range{0, stage.shape()[axis], {}};
  for (int round = 1;; ++round) {
    MapBuilder builder(stage.shape());
    builder.setAxisRange(axis, {range.lo, range.hi - 1});
    range.body = stage.merge(builder);
    llvm::SmallVector<int64_t> breaks = findBreaks(range, axis);
    if (breaks.empty() || round == maxRounds)
      return range;
    breaks.append({range.lo, range.hi});
    llvm::sort(breaks);
    range.hi = range.lo;
    for (auto [lo, hi] : llvm::zip(breaks, llvm::drop_begin(breaks)))
      if (hi - lo > range.hi - range.lo) {
        range.lo = lo;
        range.hi = hi;
      }
  }
}

} // namespace dagplan::conversion
