// Scalar expressions, which say how a map or a kernel computes one element, and
// their builder.

#pragma once

#include "dagplan/Rules/Opcodes.h"
#include "dagplan/Rules/Shapes.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace dagplan::dag {

using rules::maxAxes;
using rules::maxReductionLevels;
using rules::Opcode;

/// The position of an instruction in its list.
using InstrId = uint32_t;

/// One operation on scalars, which gives a value of `type`. Conversions are
/// explicit, so all arguments of a scalar function have one type, and the
/// function means what NumPy's loop for that type means. Rules/Opcodes.def
/// lists the functions. The other opcodes, in which indices are Int64, are
/// these:
///
///   Const    The value in `imm` and `imag`.
///   Index    The index of the result's element along axis `imm`.
///   Operand  The element of operand `imm`, broadcast to the result's shape.
///   At       The element of operand `imm` at `args`, one index for each axis.
///   Var      A reduction variable of level `imm`, in [args[0], args[1]).
///   Reduce   args[1], combined by `Opcode(imm)` over the Var args[0].
///   Cast     args[0], of any type, converted as by `astype`.
///   Select   args[1] where the Bool args[0] is true, and otherwise args[2].
struct Instr {
  Opcode op;
  DType type;
  llvm::SmallVector<InstrId, 3> args;
  /// A Const holds an integer here, sign- or zero-extended as its type is, or
  /// the bits of its real part as a double, even if its type is narrower.
  int64_t imm = 0;
  /// A complex Const holds the bits of its imaginary part here, as a double.
  int64_t imag = 0;

  bool operator==(const Instr &) const = default;
};

/// A scalar program as a flat list, in which arguments precede their users and
/// shared subexpressions appear once. A Var's level exceeds that of every Var
/// that its bounds, or the bodies of its Reduces, take from outside.
struct Expr {
  std::vector<Instr> instrs;
  /// A `dag.map` has one result; a kernel may have several.
  llvm::SmallVector<InstrId, 1> results;

  const Instr &operator[](InstrId id) const { return instrs[id]; }
  const Instr &root() const { return instrs[results.front()]; }
  bool operator==(const Expr &) const = default;
};

// NOLINTBEGIN(readability-identifier-naming): LLVM finds these by name.
llvm::hash_code hash_value(const Instr &instr);
llvm::hash_code hash_value(const Expr &expr);
// NOLINTEND(readability-identifier-naming)

/// A set of loop variables, in which bit k stands for axis k, and bit 32 + k
/// for the Var of level k.
using LoopSet = uint64_t;
constexpr LoopSet axisBit(int64_t axis) { return LoopSet{1} << axis; }
constexpr LoopSet levelBit(int64_t level) { return axisBit(maxAxes + level); }

/// The loop variables that `instr` depends on, given those of the instructions
/// before it. An Operand, whose shape is not known here, has none.
LoopSet freeLoops(const Instr &instr, llvm::ArrayRef<Instr> earlier,
                  llvm::ArrayRef<LoopSet> earlierLoops);

/// Builds an Expr in which equal instructions have one id. It rewrites nothing.
class ExprBuilder {
public:
  InstrId add(Instr instr);
  InstrId add(Opcode op, DType type, llvm::ArrayRef<InstrId> args,
              int64_t imm = 0);
  /// `value` is wrapped to an integer type, or converted to any other.
  InstrId integer(int64_t value, DType type = DType::Int64);
  /// `type` is a float or complex type; the parts are rounded to it.
  InstrId inexact(DType type, double real, double imag = 0);

  /// The reference lasts until the next instruction is added.
  const Instr &operator[](InstrId id) const { return instrs[id]; }
  LoopSet loopsOf(InstrId id) const { return loops[id]; }
  size_t size() const { return instrs.size(); }

  /// Extracts the instructions that `results` need, in depth-first order, so
  /// that equal programs give equal Exprs however they were built.
  Expr finish(llvm::ArrayRef<InstrId> results) const;

private:
  llvm::SmallVector<Instr, 16> instrs;
  llvm::SmallVector<LoopSet, 16> loops;
  /// The key is the instruction's hash. A collision takes the next free key.
  llvm::SmallDenseMap<uint64_t, InstrId, 32> ids;
};

} // namespace dagplan::dag
