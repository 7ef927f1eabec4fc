// Bounds the number of terms of each sum, and splits the long ones into blocks.

#include "dagplan/Compiler/Scalar/LongSums.h"

#include "dagplan/Compiler/Scalar/Scopes.h"

#include <bit>
#include <map>

namespace dagplan::scalar {
namespace {

/// A sum of up to this many terms is left alone. Its relative error is about
/// 1e-5 if the terms are equal, and most matrix products have fewer.
constexpr double maxPlainTerms = 1024;
/// A block of this many terms hides the cost of widening its sum.
constexpr double termsPerBlock = 64;

/// A sum of integer instructions, each mapped to its coefficient.
using LinearForm = std::map<InstrId, double>;

/// Returns an upper bound of `form`. Ranges alone would not show that a window
/// from i to i + 3 is short, so terms are expanded, latest first, until they
/// cancel.
// NOLINTNEXTLINE(misc-no-recursion): at most `steps` deep.
double upperBound(const Simplifier &kernel, LinearForm form, int steps) {
  auto byRange = [&](InstrId id, double factor) {
    Range range = kernel.rangeOf(id);
    return factor * double(factor > 0 ? range.hi : range.lo);
  };
  std::erase_if(form, [](auto term) { return term.second == 0; });
  double plain = 0;
  for (auto [id, factor] : form)
    plain += byRange(id, factor);
  if (form.empty() || steps == 0)
    return plain;

  auto [id, factor] = *form.rbegin();
  form.erase(id);
  const Instr &instr = kernel[id];
  if (instr.op == Opcode::Min || instr.op == Opcode::Max) {
    LinearForm other = form;
    form[instr.args[0]] += factor;
    other[instr.args[1]] += factor;
    double a = upperBound(kernel, form, steps / 2);
    double b = upperBound(kernel, other, steps / 2);
    bool isEitherEnough = (instr.op == Opcode::Min) == (factor > 0);
    return std::min(plain, isEitherEnough ? std::min(a, b) : std::max(a, b));
  }
  auto constant =
      double(instr.args.empty()
                 ? 0
                 : kernel.constantInteger(instr.args.back()).value_or(0));
  double rest = 0;
  if (instr.op == Opcode::Add || instr.op == Opcode::Sub) {
    form[instr.args[0]] += factor;
    form[instr.args[1]] += instr.op == Opcode::Add ? factor : -factor;
  } else if (instr.op == Opcode::Mul && constant != 0) {
    form[instr.args[0]] += factor * constant;
  } else if (instr.op == Opcode::FloorDiv && constant > 0) {
    form[instr.args[0]] += factor / constant;
    rest = std::max(-factor, 0.0) * (constant - 1) / constant;
  } else {
    rest = byRange(id, factor);
  }
  return std::min(plain, rest + upperBound(kernel, form, steps - 1));
}

/// Estimates the trip count of a loop. A wrong estimate affects only how the
/// sum is rounded.
double maxTrips(const Simplifier &kernel, InstrId var) {
  constexpr int maxSteps = 512;
  LinearForm length{{kernel[var].args[1], 1}};
  length[kernel[var].args[0]] -= 1;
  return std::max(upperBound(kernel, length, maxSteps), 1.0);
}

bool isSingleSum(const Instr &instr) {
  return instr.op == Opcode::Reduce && Opcode(instr.imm) == Opcode::Add &&
         (instr.type == DType::Float32 || instr.type == DType::Complex64);
}

bool isSingleSumLoop(const Simplifier &kernel, const Instr &instr) {
  return isSingleSum(instr) && kernel[instr.args[0]].imm != laneLevel;
}

/// Counts the terms that one iteration adds. Directly nested sums may share one
/// accumulator, so their terms count too.
double termsPerTrip(const Simplifier &kernel, const Instr &sum) {
  double terms = 1;
  for (InstrId id = sum.args[1]; isSingleSumLoop(kernel, kernel[id]);
       id = kernel[id].args[1])
    terms *= maxTrips(kernel, kernel[id].args[0]);
  return terms;
}

InstrId sumInDouble(Simplifier &kernel, InstrId var, InstrId term) {
  DType single = kernel[term].type;
  DType wide = isComplex(single) ? DType::Complex128 : DType::Float64;
  return kernel.cast(kernel.reduce(Opcode::Add, var, kernel.cast(term, wide)),
                     single);
}

/// Splits a sum into blocks of `trips` iterations, which is a power of two. The
/// loop over blocks takes the level below the sum's, which must be free.
InstrId sumInBlocks(Simplifier &kernel, const Instr &sum, int64_t trips) {
  assert(std::has_single_bit(uint64_t(trips)));
  Instr var = kernel[sum.args[0]];
  InstrId lo = var.args[0];
  InstrId hi = var.args[1];
  auto sumFrom = [&](InstrId first) {
    // The obvious `first + trips` could overflow.
    InstrId end = kernel.add(
        first, kernel.binaryWith(Opcode::Min,
                                 kernel.binary(Opcode::Sub, hi, first), trips));
    InstrId position =
        kernel.var(var.imm, first, kernel.binary(Opcode::Min, end, hi));
    return kernel.reduce(Opcode::Add, position,
                         kernel.substitute(sum.args[1], sum.args[0], position));
  };
  InstrId length =
      kernel.binary(Opcode::Sub, kernel.binary(Opcode::Max, hi, lo), lo);
  InstrId padded = kernel.binaryWith(Opcode::Add, length, trips - 1);
  // A shift is faster than a signed division, but the simplifier infers no
  // range for it, so the Min supplies one.
  InstrId blocks = kernel.binaryWith(
      Opcode::Min,
      kernel.binaryWith(Opcode::Shr, padded, std::countr_zero(uint64_t(trips))),
      kernel.rangeOf(padded).hi / trips);
  // A sum of unknown length, such as a sparse row's, mostly ends in its first
  // block, so that block is peeled off. Nested sums are not peeled, because
  // their copies would multiply.
  bool peelsFirst = !kernel.constantInteger(blocks) &&
                    !hasReduction(kernel.finish(sum.args[1]));
  InstrId block = kernel.var(var.imm - 1, kernel.integer(peelsFirst), blocks);
  InstrId total =
      sumInDouble(kernel, block, sumFrom(kernel.scaleAdd(block, trips, lo)));
  return peelsFirst ? kernel.add(sumFrom(lo), total) : total;
}

} // namespace

Expr finishWithLongSumsInBlocks(Simplifier &kernel,
                                llvm::ArrayRef<InstrId> results) {
  Expr expr = kernel.finish(results);
  if (llvm::none_of(expr.instrs, isSingleSum))
    return expr;

  // Level k becomes 2k + 1, which frees the level below each for its blocks. If
  // too many levels are in use for that, each term is widened separately.
  auto isLoopVar = [](const Instr &instr) {
    return instr.op == Opcode::Var && instr.imm != laneLevel;
  };
  bool hasRoom = llvm::none_of(expr.instrs, [&](const Instr &instr) {
    return isLoopVar(instr) && 2 * instr.imm + 1 >= laneLevel;
  });
  bool hasLongSum = false;
  auto translate = [&](const Instr &instr) -> std::optional<InstrId> {
    if (isLoopVar(instr) && hasRoom)
      return kernel.var(2 * instr.imm + 1, instr.args[0], instr.args[1]);
    if (!isSingleSumLoop(kernel, instr))
      return std::nullopt;
    double inner = termsPerTrip(kernel, instr);
    if (inner * maxTrips(kernel, instr.args[0]) <= maxPlainTerms)
      return std::nullopt;
    hasLongSum = true;
    auto trips = int64_t(std::bit_floor(uint64_t(termsPerBlock / inner)));
    return hasRoom && trips > 1
               ? sumInBlocks(kernel, instr, trips)
               : sumInDouble(kernel, instr.args[0], instr.args[1]);
  };
  auto ids = kernel.import(expr, translate);
  if (!hasLongSum)
    return expr;
  for (InstrId &result : expr.results)
    result = ids[result];
  return kernel.finish(expr.results);
}

} // namespace dagplan::scalar
