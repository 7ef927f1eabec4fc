// Interval arithmetic, which bounds an integer instruction from the bounds of
// its arguments.

#include "dagplan/Compiler/Scalar/Simplifier.h"

#include "llvm/Support/MathExtras.h"

namespace dagplan::scalar {
namespace {

using Wide = __int128;

/// Returns the smallest range that holds `values`, or the whole range of `type`
/// if they would wrap around in it.
Range hull(std::initializer_list<Wide> values, DType type) {
  auto [lo, hi] = std::minmax(values);
  Range limits = Range::of(type);
  if (lo < (isUnsigned(type) ? 0 : limits.lo) || hi > limits.hi)
    return limits;
  return {static_cast<int64_t>(lo), static_cast<int64_t>(hi)};
}

/// The range of a Bool that is known to be true, known to be false, or neither.
Range truthRange(bool isAlways, bool isNever) { return {isAlways, !isNever}; }

Range binaryRange(Opcode op, DType type, Range a, Range b) {
  bool isDisjoint = a.hi < b.lo || b.hi < a.lo;
  switch (op) {
  case Opcode::Add:
    return hull({Wide(a.lo) + b.lo, Wide(a.hi) + b.hi}, type);
  case Opcode::Sub:
    return hull({Wide(a.lo) - b.hi, Wide(a.hi) - b.lo}, type);
  case Opcode::Mul:
    return hull({Wide(a.lo) * b.lo, Wide(a.lo) * b.hi, Wide(a.hi) * b.lo,
                 Wide(a.hi) * b.hi},
                type);
  case Opcode::FloorDiv:
    if (b.lo != b.hi || b.lo <= 0)
      return Range::of(type);
    return {llvm::divideFloorSigned(a.lo, b.lo),
            llvm::divideFloorSigned(a.hi, b.lo)};
  case Opcode::Mod:
    return b.lo > 0 ? Range{0, b.hi - 1} : Range::of(type);
  case Opcode::Min:
    return {std::min(a.lo, b.lo), std::min(a.hi, b.hi)};
  case Opcode::Max:
    return {std::max(a.lo, b.lo), std::max(a.hi, b.hi)};
  case Opcode::Lt:
    return truthRange(a.hi < b.lo, a.lo >= b.hi);
  case Opcode::Le:
    return truthRange(a.hi <= b.lo, a.lo > b.hi);
  case Opcode::Eq:
    return truthRange(false, isDisjoint);
  case Opcode::Ne:
    return truthRange(isDisjoint, false);
  default:
    return Range::of(type);
  }
}

} // namespace

Range Simplifier::inferRange(const Instr &instr) const {
  Range anything = Range::of(instr.type);
  switch (instr.op) {
  case Opcode::Const:
    return hull({instr.imm}, instr.type);
  case Opcode::Index:
    return axisRanges.lookup_or(instr.imm, anything);
  case Opcode::Operand:
  case Opcode::At:
    return operandRanges.lookup_or(instr.imm, anything);
  case Opcode::Var: {
    int64_t lo = ranges[instr.args[0]].lo;
    int64_t hi = ranges[instr.args[1]].hi;
    return {lo, hi > lo ? hi - 1 : lo};
  }
  case Opcode::Reduce:
    return anything;
  default:
    break;
  }
  for (InstrId arg : instr.args) {
    DType type = builder[arg].type;
    if (isInexact(type) || (type == DType::UInt64 && ranges[arg].lo < 0))
      return anything;
  }
  Range first = ranges[instr.args.front()];
  Range last = ranges[instr.args.back()];
  if (instr.op == Opcode::Cast && instr.type != DType::Bool)
    return hull({first.lo, first.hi}, instr.type);
  if (instr.op == Opcode::Select) {
    Range chosen = ranges[instr.args[1]];
    return hull({chosen.lo, chosen.hi, last.lo, last.hi}, instr.type);
  }
  return binaryRange(instr.op, instr.type, first, last);
}

} // namespace dagplan::scalar
