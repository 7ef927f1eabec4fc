// The simplifier's rules: constant folding, identities that keep every bit of a
// float, and the algebra of indices.

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Simplifier.h"

#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cmath>

namespace dagplan::scalar {
namespace {

/// Whether adding or subtracting `constant` keeps every bit. Adding +0 does
/// not, since it turns -0 into +0.
bool isNeutralTerm(Opcode op, const Instr &constant) {
  auto zero = std::bit_cast<int64_t>(op == Opcode::Add ? -0.0 : 0.0);
  return constant.op == Opcode::Const && constant.imm == zero &&
         (!isComplex(constant.type) || constant.imag == zero);
}

/// Whether multiplying by the reciprocal gives the same bits as dividing, in
/// either float type.
bool hasExactReciprocal(double value) {
  int exponent = 0;
  return std::fabs(std::frexp(value, &exponent)) == 0.5 &&
         std::abs(exponent) < 100;
}

} // namespace

std::optional<double> realConstant(const Instr &instr) {
  if (instr.op == Opcode::Const && isInexact(instr.type) &&
      std::bit_cast<double>(instr.imag) == 0)
    return std::bit_cast<double>(instr.imm);
  return std::nullopt;
}

std::optional<InstrId> Simplifier::foldConstants(const Instr &instr) {
  // Another copy of this instruction may get its arguments at run time on a
  // target without FMA, and both copies must give the same bits.
  if (dependsOnFma(instr))
    return std::nullopt;
  llvm::SmallVector<const int64_t *, 3> args;
  for (InstrId arg : instr.args) {
    if (builder[arg].op != Opcode::Const)
      return std::nullopt;
    args.push_back(&builder[arg].imm);
  }
  Instr result{Opcode::Const, instr.type};
  if (!apply(instr.op, instr.type, builder[instr.args[0]].type, args,
             result.imm))
    return std::nullopt;
  return make(std::move(result));
}

std::optional<InstrId> Simplifier::rewrite(const Instr &instr) {
  if (instr.op == Opcode::Reduce)
    return rewriteReduce(instr);
  InstrId first = instr.args.front();
  InstrId last = instr.args.back();
  if (instr.op == Opcode::Select) {
    if (std::optional<int64_t> condition = constantInteger(first))
      return *condition ? instr.args[1] : last;
    return instr.args[1] == last ? std::optional(last) : std::nullopt;
  }
  if (std::optional<InstrId> folded = foldConstants(instr))
    return folded;
  if (instr.op == Opcode::Cast) {
    // Every type holds a Bool, so casting one there and back changes nothing.
    if (instr.type == DType::Bool && builder[first].op == Opcode::Cast &&
        builder[builder[first].args[0]].type == DType::Bool)
      return builder[first].args[0];
    return builder[first].type == instr.type ? std::optional(first)
                                             : std::nullopt;
  }
  if (hasTrait(instr.op, rules::Commutes) &&
      builder[first].op == Opcode::Const && builder[last].op != Opcode::Const)
    return make(instr.op, instr.type, {last, first});
  if (isInexact(instr.type))
    return rewriteInexact(instr);
  if (instr.args.size() == 2 && !isComparison(instr.op))
    return rewriteInteger(instr);
  return std::nullopt;
}

std::optional<InstrId> Simplifier::rewriteReduce(const Instr &instr) {
  const Instr &variable = builder[instr.args[0]];
  Instr identity = reductionIdentity(Opcode(instr.imm), instr.type);
  if (ranges[variable.args[1]].hi <= ranges[variable.args[0]].lo ||
      builder[instr.args[1]] == identity)
    return make(std::move(identity));
  return std::nullopt;
}

std::optional<InstrId> Simplifier::rewriteInexact(const Instr &instr) {
  InstrId a = instr.args.front();
  InstrId b = instr.args.back();
  std::optional<double> constant = realConstant(builder[b]);
  switch (instr.op) {
  case Opcode::Neg:
    if (builder[a].op == Opcode::Neg)
      return builder[a].args[0];
    break;
  case Opcode::Add:
  case Opcode::Sub:
    if (isNeutralTerm(instr.op, builder[b]))
      return a;
    // Adding zero a second time finds no -0 to change.
    if (instr.op == Opcode::Add && constant == 0 &&
        builder[a].op == Opcode::Add && builder[a].args[1] == b)
      return a;
    if (builder[b].op == Opcode::Neg)
      return binary(instr.op == Opcode::Add ? Opcode::Sub : Opcode::Add, a,
                    builder[b].args[0]);
    if (instr.op == Opcode::Add && builder[a].op == Opcode::Neg)
      return binary(Opcode::Sub, b, builder[a].args[0]);
    break;
  case Opcode::Mul:
  case Opcode::Div:
    // Multiplying a complex infinity by 1 gives a NaN part, so it is no
    // identity.
    if (!constant || isComplex(instr.type))
      break;
    if (std::fabs(*constant) == 1)
      return *constant == 1 ? a : make(Opcode::Neg, instr.type, {a});
    if (instr.op == Opcode::Div && hasExactReciprocal(*constant))
      return binary(Opcode::Mul, a,
                    make(Opcode::Const, instr.type, {},
                         std::bit_cast<int64_t>(1 / *constant)));
    break;
  default:
    break;
  }
  return std::nullopt;
}

std::pair<InstrId, int64_t> Simplifier::splitConstant(InstrId id, Opcode op,
                                                      int64_t neutral) const {
  if (builder[id].op == op)
    if (std::optional<int64_t> constant = constantInteger(builder[id].args[1]))
      return {builder[id].args[0], *constant};
  return {id, neutral};
}

/// Constants move to the outside of sums, where they become displacements of
/// addresses. Integers wrap, so the ring laws hold whatever the ranges are.
std::optional<InstrId> Simplifier::rewriteSum(InstrId a, InstrId b) {
  if (constantInteger(b) == 0)
    return a;
  auto [termA, offsetA] = splitConstant(a, Opcode::Add, 0);
  auto [termB, offsetB] = splitConstant(b, Opcode::Add, 0);
  if (offsetA == 0 && offsetB == 0)
    return std::nullopt;
  DType type = builder[a].type;
  InstrId offset = add(integer(offsetA, type), integer(offsetB, type));
  return constantInteger(b) ? add(termA, add(offset, b))
                            : add(add(termA, termB), offset);
}

std::optional<InstrId> Simplifier::rewriteInteger(const Instr &instr) {
  InstrId a = instr.args[0];
  InstrId b = instr.args[1];
  std::optional<int64_t> constant = constantInteger(b);
  switch (instr.op) {
  case Opcode::Add:
    return rewriteSum(a, b);
  case Opcode::Sub:
    if (constant)
      return add(a, make(Opcode::Neg, instr.type, {b}));
    break;
  case Opcode::Mul:
    if (constant == 1)
      return a;
    if (!constant)
      break;
    if (auto [term, offset] = splitConstant(a, Opcode::Add, 0); offset != 0)
      return scaleAdd(term, *constant, binaryWith(Opcode::Mul, b, offset));
    if (auto [term, factor] = splitConstant(a, Opcode::Mul, 1); factor != 1)
      return binary(Opcode::Mul, term, binaryWith(Opcode::Mul, b, factor));
    break;
  case Opcode::FloorDiv:
  case Opcode::Mod:
    if (constant && *constant > 0 && instr.type == DType::Int64)
      return rewriteDivision(instr.op, a, *constant);
    break;
  case Opcode::Min:
  case Opcode::Max:
    if (instr.type == DType::UInt64)
      break;
    if (ranges[a].hi <= ranges[b].lo)
      return instr.op == Opcode::Min ? a : b;
    if (ranges[b].hi <= ranges[a].lo)
      return instr.op == Opcode::Min ? b : a;
    break;
  case Opcode::And:
  case Opcode::Or:
    if (a == b)
      return a;
    if (constant && instr.type == DType::Bool)
      return (*constant != 0) == (instr.op == Opcode::And) ? a : b;
    break;
  default:
    break;
  }
  return std::nullopt;
}

/// Simplifies the divisions and remainders that reshapes and rolls pile up.
/// Terms that are multiples of the divisor leave the dividend, and the rest may
/// then be known to lie between two consecutive multiples.
std::optional<InstrId> Simplifier::rewriteDivision(Opcode op, InstrId a,
                                                   int64_t divisor) {
  // Terms this far from overflow may be summed in any order.
  auto isSmall = [&](InstrId id) {
    constexpr int64_t limit = int64_t{1} << 56;
    return ranges[id].lo > -limit && ranges[id].hi < limit;
  };
  if (divisor == 1)
    return op == Opcode::Mod ? integer(0) : a;
  if (auto [dividend, earlier] = splitConstant(a, Opcode::FloorDiv, 0);
      op == Opcode::FloorDiv && earlier > 0 && earlier <= INT64_MAX / divisor)
    return binaryWith(op, dividend, earlier * divisor);
  if (!isSmall(a))
    return std::nullopt;
  int64_t quotient = llvm::divideFloorSigned(ranges[a].lo, divisor);
  if (quotient == llvm::divideFloorSigned(ranges[a].hi, divisor))
    return op == Opcode::Mod ? binaryWith(Opcode::Sub, a, quotient * divisor)
                             : integer(quotient);

  constexpr int maxExpansions = 16;
  InstrId whole = integer(0);
  InstrId rest = whole;
  bool isSimpler = false;
  llvm::SmallVector<InstrId> terms{a};
  for (int expansions = 0; !terms.empty();) {
    InstrId term = terms.pop_back_val();
    auto [scaled, factor] = splitConstant(term, Opcode::Mul, 1);
    auto [wrapped, modulus] = splitConstant(term, Opcode::Mod, 0);
    if (!isSmall(term))
      return std::nullopt;
    if (builder[term].op == Opcode::Add && expansions++ < maxExpansions) {
      llvm::append_range(terms, llvm::reverse(builder[term].args));
    } else if (factor % divisor == 0 && isSmall(scaled)) {
      whole = scaleAdd(scaled, factor / divisor, whole);
      isSimpler = true;
    } else if (op == Opcode::Mod && modulus == divisor && isSmall(wrapped)) {
      rest = add(rest, wrapped);
      isSimpler = true;
    } else {
      rest = add(rest, term);
    }
  }
  if (!isSimpler)
    return std::nullopt;
  InstrId divided = binaryWith(op, rest, divisor);
  return op == Opcode::Mod ? divided : add(whole, divided);
}

} // namespace dagplan::scalar
