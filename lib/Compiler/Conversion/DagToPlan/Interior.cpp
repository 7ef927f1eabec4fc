#include "Interior.h"

using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// The c for which `id` is the index along `axis` plus c.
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

/// The positions within the interior at which some instruction changes course.
llvm::SmallVector<int64_t> findBreaks(const Interior &interior, int64_t axis) {
  const Expr &expr = interior.body.expr;
  llvm::SmallVector<int64_t> breaks;
  auto add = [&](__int128 position) {
    if (position > interior.lo && position < interior.hi)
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
                 bound.imm >= interior.hi - interior.lo) {
        add(interior.lo +
            ((meeting - interior.lo) % bound.imm + bound.imm) % bound.imm);
      }
    }
  }
  return breaks;
}

} // namespace

Interior findInterior(const Stage &stage, int64_t axis) {
  // A second round sees what the first laid bare, such as a clamp's other half.
  constexpr int maxRounds = 4;
  Interior interior{0, stage.shape()[axis], {}};
  for (int round = 1;; ++round) {
    MapBuilder draft(stage.shape());
    draft.setAxisRange(axis, {interior.lo, interior.hi - 1});
    interior.body = stage.merge(draft);
    llvm::SmallVector<int64_t> breaks = findBreaks(interior, axis);
    if (breaks.empty() || round == maxRounds)
      return interior;
    breaks.append({interior.lo, interior.hi});
    llvm::sort(breaks);
    interior.hi = interior.lo;
    for (auto [lo, hi] : llvm::zip(breaks, llvm::drop_begin(breaks)))
      if (hi - lo > interior.hi - interior.lo) {
        interior.lo = lo;
        interior.hi = hi;
      }
  }
}

} // namespace dagplan::conversion
