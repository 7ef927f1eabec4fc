// Traces backwards from the outputs which values' signs of zero can be
// observed.

#include "ZeroSigns.h"

#include <bit>

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// What becomes of the sign of an argument that is zero.
enum class SignEffect : uint8_t {
  None,
  /// It can decide the sign of a result that is zero.
  PassesOn,
  ChangesValue,
};

SignEffect effectOf(const Expr &expr, const Instr &instr, size_t position) {
  if (isComplex(instr.type) || instr.op == Opcode::SignBit)
    return SignEffect::ChangesValue;
  if (!isFloat(instr.type))
    return SignEffect::None;
  switch (instr.op) {
  case Opcode::Reduce:
    return Opcode(instr.imm) == Opcode::Add ? SignEffect::None
                                            : SignEffect::PassesOn;
  case Opcode::Add: {
    // The sum with any constant but -0 is the same for both zeros.
    const Instr &other = expr[instr.args[1 - position]];
    bool isNegativeZero = other.imm == std::bit_cast<int64_t>(-0.0);
    return other.op == Opcode::Const && !isNegativeZero ? SignEffect::None
                                                        : SignEffect::PassesOn;
  }
  case Opcode::Mul:
    return instr.args[0] == instr.args[1] ? SignEffect::None
                                          : SignEffect::PassesOn;
  case Opcode::Div:
    return position == 0 ? SignEffect::PassesOn : SignEffect::ChangesValue;
  case Opcode::Pow:
    return scalar::realConstant(expr[instr.args[1]]) >= 0
               ? SignEffect::PassesOn
               : SignEffect::ChangesValue;
  default:
    if (hasTrait(instr.op, rules::IgnoresZeroSign))
      return SignEffect::None;
    return hasTrait(instr.op, rules::KeepsZeroSign) ? SignEffect::PassesOn
                                                    : SignEffect::ChangesValue;
  }
}

} // namespace

DenseSet<Operation *> findMapsFreeOfZeroSigns(Block &block) {
  DenseSet<Operation *> free;
  DenseSet<Value> watched;
  SmallVector<bool, 32> matters;
  for (Operation &op : llvm::reverse(block)) {
    auto map = dyn_cast<dag::MapOp>(op);
    if (!map) {
      watched.insert_range(op.getOperands());
      continue;
    }
    const Expr &expr = exprOf(map);
    matters.assign(expr.instrs.size(), false);
    matters[expr.results.front()] = watched.erase(map);
    bool isFree = true;
    for (size_t id = expr.instrs.size(); id-- > 0;) {
      const Instr &instr = expr[id];
      if (scalar::isRead(instr)) {
        if (matters[id] && isInexact(instr.type))
          watched.insert(map.getInputs()[instr.imm]);
        continue;
      }
      isFree &= !matters[id] || !isInexact(instr.type);
      for (auto [position, arg] : llvm::enumerate(instr.args)) {
        SignEffect effect = effectOf(expr, instr, position);
        matters[arg] |= effect == SignEffect::ChangesValue ||
                        (effect == SignEffect::PassesOn && matters[id]);
      }
    }
    if (isFree)
      free.insert(map);
  }
  return free;
}

} // namespace dagplan::fusion
