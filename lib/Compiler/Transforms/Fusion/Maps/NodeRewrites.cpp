// Multiplies out small powers, unrolls short reductions and drops added zeros.

#include "NodeRewrites.h"

#include <bit>
#include <cmath>

namespace dagplan::fusion {
namespace {

/// Plain products give the real powers up to this one within 2 ulp.
constexpr double maxPlainPower = 4;

/// NumPy multiplies out complex powers up to 99.
std::optional<InstrId> multiplyOut(MapBuilder &scalars, InstrId base,
                                   double exponent) {
  if (exponent < 1 ||
      exponent > (isComplex(scalars[base].type) ? 99 : maxPlainPower) ||
      exponent != std::floor(exponent))
    return std::nullopt;
  auto bits = static_cast<unsigned>(exponent);
  InstrId result = base;
  for (int bit = std::bit_width(bits) - 1; bit-- > 0;) {
    result = scalars.binary(Opcode::Mul, result, result);
    if ((bits >> bit) & 1)
      result = scalars.binary(Opcode::Mul, result, base);
  }
  return result;
}

/// Multiplies out a higher or a negative power of a float. Each product is kept
/// with its rounding error, which only a fused multiply-add can give, so that
/// the errors do not add up.
std::optional<InstrId> multiplyOutPrecisely(MapBuilder &scalars, InstrId base,
                                            double exponent) {
  constexpr double maxExponent = 64;
  if (std::abs(exponent) > maxExponent || exponent != std::floor(exponent))
    return std::nullopt;
  DType type = scalars[base].type;
  auto mulAdd = [&](InstrId a, InstrId b, InstrId c) {
    return scalars.make(Opcode::MulAdd, type, {a, b, c});
  };
  auto unary = [&](Opcode op, InstrId a) { return scalars.make(op, type, a); };
  struct Rounded {
    InstrId value;
    std::optional<InstrId> error;
  };
  auto times = [&](const Rounded &a, const Rounded &b) {
    InstrId value = scalars.binary(Opcode::Mul, a.value, b.value);
    InstrId error = mulAdd(a.value, b.value, unary(Opcode::Neg, value));
    if (a.error)
      error = mulAdd(*a.error, b.value, error);
    if (b.error)
      error = mulAdd(*b.error, a.value, error);
    return Rounded{value, error};
  };
  Rounded factor{base};
  if (exponent < 0) {
    InstrId one = scalars.integer(1, type);
    factor.value = scalars.binary(Opcode::Div, one, base);
    factor.error =
        scalars.binary(Opcode::Mul, factor.value,
                       mulAdd(unary(Opcode::Neg, base), factor.value, one));
  }
  auto bits = static_cast<unsigned>(std::abs(exponent));
  // The power is the product of these two.
  Rounded left = factor;
  Rounded right = factor;
  for (int bit = std::bit_width(bits) - 1; bit-- > 0;) {
    if ((bits >> bit) & 1) {
      left = times(left, left);
      right = factor;
    }
    if (bit > 0)
      left = right = times(left, right);
  }
  assert(left.error && "the lowest powers are plain products");
  InstrId correction = scalars.binary(Opcode::Mul, *left.error, right.value);
  if (right.error)
    correction = mulAdd(*right.error, left.value, correction);
  // A zero or an infinite factor has no meaningful error, and fails this test.
  InstrId plain = scalars.binary(Opcode::Mul, left.value, right.value);
  InstrId isCorrected = scalars.binary(
      Opcode::Lt, unary(Opcode::Abs, correction), unary(Opcode::Abs, plain));
  // The last product is rounded only after its correction, since without that
  // it can overflow where the power does not.
  return scalars.select(isCorrected,
                        mulAdd(left.value, right.value, correction), plain);
}

/// Computes the powers -1.5, -0.5, 1.5 and 2.5 of a float from its square root.
/// That takes at most three roundings, and no step overflows or underflows
/// unless the result does.
std::optional<InstrId> powerFromRoot(MapBuilder &scalars, InstrId base,
                                     double exponent) {
  if (!llvm::is_contained({-1.5, -0.5, 1.5, 2.5}, exponent))
    return std::nullopt;
  DType type = scalars[base].type;
  // These powers ignore the sign of a zero or an infinity, and a root does not.
  InstrId magnitude = scalars.make(Opcode::Abs, type, base);
  InstrId minusInfinity = scalars.make(
      Opcode::Const, type, {}, std::bit_cast<int64_t>(-double(INFINITY)));
  InstrId power =
      scalars.make(Opcode::Abs, type,
                   scalars.make(Opcode::Sqrt, type,
                                scalars.select(scalars.binary(Opcode::Eq, base,
                                                              minusInfinity),
                                               magnitude, base)));
  if (exponent < 0)
    power = scalars.binary(Opcode::Div, scalars.integer(1, type), power);
  for (int k = 0; k < int(std::abs(exponent)); ++k)
    power = scalars.binary(exponent < 0 ? Opcode::Div : Opcode::Mul, power,
                           magnitude);
  return power;
}

std::optional<InstrId> rewritePower(MapBuilder &scalars, InstrId base,
                                    double exponent, bool hasFma) {
  DType type = scalars[base].type;
  InstrId one = scalars.integer(1, type);
  if (exponent == 0)
    return one;
  // NumPy takes these two short cuts for a scalar exponent as well.
  if (isFloat(type) && exponent == 0.5)
    return scalars.make(Opcode::Sqrt, type, {base});
  if (isFloat(type) && exponent == -1)
    return scalars.binary(Opcode::Div, one, base);
  if (isFloat(type) && exponent != std::floor(exponent))
    return powerFromRoot(scalars, base, exponent);
  if (isFloat(type) && hasFma && (exponent < 0 || exponent > maxPlainPower))
    return multiplyOutPrecisely(scalars, base, exponent);
  if (isFloat(type) || exponent > 0)
    return multiplyOut(scalars, base, exponent);
  std::optional<InstrId> power = multiplyOut(scalars, base, -exponent);
  if (!power)
    return std::nullopt;
  auto nan = std::bit_cast<int64_t>(double(NAN));
  InstrId inverse = scalars.binary(Opcode::Div, one, *power);
  InstrId ofZero = scalars.make(Instr{Opcode::Const, type, {}, nan, nan});
  return scalars.select(scalars.binaryWith(Opcode::Eq, base, 0), ofZero,
                        inverse);
}

/// Unrolls a short reduction, which can then be fused like any elementwise
/// work.
std::optional<InstrId> unroll(MapBuilder &scalars, const Instr &reduce,
                              bool dropsZeros) {
  constexpr int64_t maxExtent = 4;
  InstrId var = reduce.args[0];
  std::optional<int64_t> lo = scalars.constantInteger(scalars[var].args[0]);
  std::optional<int64_t> hi = scalars.constantInteger(scalars[var].args[1]);
  if (!lo || !hi || uint64_t(*hi) - uint64_t(*lo) > maxExtent)
    return std::nullopt;
  auto op = Opcode(reduce.imm);
  // A sum starts from +0, as NumPy's does, so that it is never -0.
  std::optional<InstrId> total;
  if (op == Opcode::Add && isInexact(reduce.type) && !dropsZeros)
    total = scalars.integer(0, reduce.type);
  for (int64_t value = *lo; value < *hi; ++value) {
    InstrId term =
        scalars.substitute(reduce.args[1], var, scalars.integer(value));
    if (!total)
      total = term;
    else if (op == Opcode::Add && isFloat(reduce.type) &&
             scalars[term].op == Opcode::Mul)
      total =
          scalars.make(Opcode::MulAdd, reduce.type,
                       {scalars[term].args[0], scalars[term].args[1], *total});
    else
      total = scalars.binary(op, *total, term);
  }
  return total;
}

std::optional<InstrId> dropZero(MapBuilder &scalars, const Instr &sum) {
  if (scalar::realConstant(scalars[sum.args[1]]) == 0)
    return sum.args[0];
  if (scalar::realConstant(scalars[sum.args[0]]) != 0)
    return std::nullopt;
  return sum.op == Opcode::Add
             ? sum.args[1]
             : scalars.make(Opcode::Neg, sum.type, sum.args[1]);
}

} // namespace

InstrId rewriteNode(MapBuilder &scalars, const Expr &written, InstrId result,
                    bool dropsZeros, bool hasFma) {
  // Nested reductions stay loops, so that they can share one accumulator.
  bool unrolls = llvm::count_if(written.instrs, [](const Instr &instr) {
                   return instr.op == Opcode::Var;
                 }) == 1;
  auto mayChange = [&](const Instr &instr) {
    return instr.op == Opcode::Pow || (instr.op == Opcode::Reduce && unrolls) ||
           (dropsZeros && (instr.op == Opcode::Add || instr.op == Opcode::Sub));
  };
  if (llvm::none_of(written.instrs, mayChange))
    return result;
  auto rewrite = [&](const Instr &instr) -> std::optional<InstrId> {
    if (!mayChange(instr))
      return std::nullopt;
    if (instr.op == Opcode::Reduce)
      return unroll(scalars, instr, dropsZeros);
    if (instr.op != Opcode::Pow)
      return dropZero(scalars, instr);
    std::optional<double> exponent =
        scalar::realConstant(scalars[instr.args[1]]);
    return exponent ? rewritePower(scalars, instr.args[0], *exponent, hasFma)
                    : std::nullopt;
  };
  Expr current = scalars.finish(result);
  return scalars.import(current, rewrite)[current.results.front()];
}

} // namespace dagplan::fusion
