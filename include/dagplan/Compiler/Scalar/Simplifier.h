// The builder of expressions that the compiler's passes use, which simplifies
// each instruction as it is made.

#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>

namespace dagplan::scalar {

using dag::Expr;
using dag::Instr;
using dag::InstrId;
using dag::Opcode;

/// Inclusive bounds on an integer or Bool. A UInt64 that may reach 2^63 has the
/// whole range of int64, as has anything that is no integer.
struct Range {
  int64_t lo = INT64_MIN, hi = INT64_MAX;

  static Range of(DType type);
  bool isWhole() const { return lo == INT64_MIN && hi == INT64_MAX; }
};

/// It tracks the ranges of integers, which prove indices to be in bounds and
/// remove needless wraps and clamps. Rewrites of floats keep every bit of any
/// result but a NaN, so an expression has the same value wherever it is copied.
class Simplifier {
public:
  /// A range must be set before the first Index of `axis` or read of `operand`.
  void setAxisRange(int64_t axis, Range range);
  void setOperandRange(int64_t operand, Range range);

  InstrId make(Instr instr);
  InstrId make(Opcode op, DType type, llvm::ArrayRef<InstrId> args,
               int64_t imm = 0) {
    return make(Instr{op, type, llvm::SmallVector<InstrId, 3>(args), imm});
  }
  /// Applies a function to two arguments of the same type.
  InstrId binary(Opcode op, InstrId a, InstrId b);
  InstrId binaryWith(Opcode op, InstrId a, int64_t constant) {
    return binary(op, a, integer(constant, (*this)[a].type));
  }
  InstrId integer(int64_t value, DType type = DType::Int64);
  InstrId index(int64_t axis) {
    return make(Opcode::Index, DType::Int64, {}, axis);
  }
  InstrId var(int64_t level, InstrId lo, InstrId hi) {
    return make(Opcode::Var, DType::Int64, {lo, hi}, level);
  }
  InstrId reduce(Opcode op, InstrId var, InstrId body) {
    return make(Opcode::Reduce, (*this)[body].type, {var, body},
                static_cast<int64_t>(op));
  }
  InstrId cast(InstrId value, DType type) {
    return make(Opcode::Cast, type, {value});
  }
  InstrId select(InstrId condition, InstrId a, InstrId b) {
    return make(Opcode::Select, (*this)[a].type, {condition, a, b});
  }
  InstrId add(InstrId a, InstrId b) { return binary(Opcode::Add, a, b); }
  /// Computes `a * factor + b`.
  InstrId scaleAdd(InstrId a, int64_t factor, InstrId b) {
    return add(binaryWith(Opcode::Mul, a, factor), b);
  }
  /// Clamps `value` to the valid indices of an axis of this extent.
  InstrId clamp(InstrId value, int64_t extent);
  /// These convert between indices and the position in a C-order array.
  InstrId flatten(llvm::ArrayRef<InstrId> indices,
                  llvm::ArrayRef<int64_t> shape);
  llvm::SmallVector<InstrId> unflatten(InstrId position,
                                       llvm::ArrayRef<int64_t> shape);

  /// Copies the instructions of `expr` and returns their new ids. `translate`
  /// sees each with its arguments renamed, and may return a replacement.
  llvm::SmallVector<InstrId, 16>
  import(const Expr &expr,
         llvm::function_ref<std::optional<InstrId>(const Instr &)> translate);
  /// Copies only what the results of `expr` need, and returns their new ids. A
  /// Select whose condition turns out constant needs one of its arms. Here
  /// `translate` also gets the instruction's id in `expr`.
  llvm::SmallVector<InstrId> importResults(
      const Expr &expr,
      llvm::function_ref<std::optional<InstrId>(InstrId, const Instr &)>
          translate);
  /// Rebuilds `root` with `value` in place of the Index or Var `leaf`.
  InstrId substitute(InstrId root, InstrId leaf, InstrId value);

  /// The reference lasts until the next instruction is made.
  const Instr &operator[](InstrId id) const { return builder[id]; }
  /// The number of instructions made so far, which is the id of the next.
  size_t size() const { return builder.size(); }
  dag::LoopSet loopsOf(InstrId id) const { return builder.loopsOf(id); }
  Range rangeOf(InstrId id) const { return ranges[id]; }
  /// Returns a bound on the number of values that a Var takes in one loop.
  double maxTrips(InstrId var) const;
  std::optional<int64_t> constantInteger(InstrId id) const;
  Expr finish(llvm::ArrayRef<InstrId> results) const {
    return builder.finish(results);
  }

private:
  InstrId append(Instr instr, Range range);
  Range inferRange(const Instr &instr) const;

  std::optional<InstrId> foldConstants(const Instr &instr);
  std::optional<InstrId> rewrite(const Instr &instr);
  std::optional<InstrId> rewriteReduce(const Instr &instr);
  std::optional<InstrId> rewriteInexact(const Instr &instr);
  std::optional<InstrId> rewriteInteger(const Instr &instr);
  std::optional<InstrId> rewriteSum(InstrId a, InstrId b);
  std::optional<InstrId> rewriteDivision(Opcode op, InstrId a, int64_t divisor);
  /// Splits `id` into x and c if it is `op(x, c)` for a constant c. Otherwise
  /// it returns `id` and `neutral`.
  std::pair<InstrId, int64_t> splitConstant(InstrId id, Opcode op,
                                            int64_t neutral) const;

  dag::ExprBuilder builder;
  llvm::SmallVector<Range, 16> ranges;
  llvm::SmallDenseMap<int64_t, Range> axisRanges, operandRanges;
};

/// The value of a float Const, or of a complex one on the real axis.
std::optional<double> realConstant(const Instr &instr);

inline bool isRead(const Instr &instr) {
  return instr.op == Opcode::At || instr.op == Opcode::Operand;
}

} // namespace dagplan::scalar
