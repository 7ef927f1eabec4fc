// Finds the reduction loop in which each instruction of an expression belongs,
// and how often it runs.

#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

namespace dagplan::scalar {

/// In a kernel, the Var of this level counts the lanes of a vector and has no
/// loop: what depends on it is a vector, and a Reduce over it is horizontal.
constexpr int64_t laneLevel = dag::maxReductionLevels;
constexpr dag::LoopSet laneBit = dag::levelBit(laneLevel);

class Scopes {
public:
  explicit Scopes(const dag::Expr &expr);

  dag::LoopSet loopsOf(dag::InstrId id) const { return loops[id]; }
  /// The level of the innermost reduction that `id` must be in, or -1.
  int64_t levelOf(dag::InstrId id) const;

  struct Body {
    /// What each iteration computes, in order. The Var itself and the bodies of
    /// deeper reductions are left out.
    llvm::SmallVector<dag::InstrId> inside;
    /// The instructions that the loop uses but that are computed before it.
    llvm::SmallVector<dag::InstrId> outside;
  };
  /// Returns the body of a loop over `var` that computes `roots`.
  Body bodyOf(dag::InstrId var, llvm::ArrayRef<dag::InstrId> roots) const;

  /// How often `id` is computed for each element of the result. A reduction
  /// whose bounds are not constant is assumed to be short.
  double tripsOf(dag::InstrId id) const { return trips[id]; }
  /// The sum of the instructions' costs, each times its trips.
  double cost() const;

private:
  const dag::Expr &expr;
  llvm::SmallVector<dag::LoopSet, 16> loops;
  llvm::SmallVector<double, 16> trips;
};

/// The number of values of a Var, if its bounds are constants.
std::optional<int64_t> constantExtent(const dag::Expr &expr, dag::InstrId var);

bool hasReduction(const dag::Expr &expr);

} // namespace dagplan::scalar
