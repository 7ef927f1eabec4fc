#pragma once

#include "dagplan/Support/DType.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace dagplan::dag {

/// Promotion is explicit: unless noted, an instruction's arguments all have its
/// own type, and it means what NumPy's loop for that type means.
enum class Opcode : uint8_t {
  // Leaves and reads. Indices are Int64.
  Const,   ///< `imm` and `imag` hold the value; see Instr.
  Index,   ///< The element's index along axis `imm`.
  Operand, ///< Operand `imm`, broadcast to the result's shape.
  At,      ///< Operand `imm` at `args`, one index per axis.
  Var,     ///< A reduction variable of level `imm`, in [args[0], args[1]).
  Reduce,  ///< Combines args[1] over the Var args[0] with `Opcode(imm)`, one of
           ///< Add, Mul, Min, Max, And, Or.
  Cast,    ///< As `astype`, from any type.
  Select,  ///< args[0] is Bool.
  // Two arguments. None of the arithmetic takes Bool.
  Add,
  Sub,
  Mul,
  Div,      ///< Float or complex.
  FloorDiv, ///< Integer or float.
  Mod,      ///< Integer or float.
  Pow,
  Min,
  Max,
  Atan2, ///< Float.
  Shl,   ///< Integer.
  Shr,   ///< Integer.
  And,   ///< Bitwise, on Bool or integer; so are Or and Xor.
  Or,
  Xor,
  // Two arguments of any one type; the result is Bool.
  Eq,
  Ne,
  Lt,
  Le,
  // One argument.
  Neg,
  Not,   ///< Bitwise, on Bool or integer.
  Abs,   ///< Not Bool. Of a complex number, the result is real.
  IsNan, ///< Of a float or complex number; the result is Bool.
  Real,  ///< Of a complex number; so are Imag and Conj.
  Imag,
  Conj,
  // One float or complex argument.
  Sqrt,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Tanh,
  Exp,
  Log,
  Log10,
  // Graphs have neither of these. The numbers above are part of their hashes.
  MulAdd,  ///< args[0] * args[1] + args[2] of floats, rounded once on a target
           ///< that has FMA.
  Bitcast, ///< Between a float and an integer of its size.
};

/// The position of an instruction in its list.
using InstrId = uint32_t;

/// Both the axes of an array and the nesting of reductions, so that the loop
/// variables of an instruction fit one 64-bit set. Kernels use one more level.
constexpr int64_t maxAxes = 32;
constexpr int64_t maxReductionLevels = 31;

struct Instr {
  Opcode op;
  DType type;
  llvm::SmallVector<InstrId, 3> args;
  /// For a Const: an integer, sign- or zero-extended as its type is, or the
  /// bits of a double (for Float32 too), which is a complex number's real part.
  int64_t imm = 0;
  /// For a complex Const, the bits of its imaginary part as a double.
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

/// A set of loop variables: bit k for axis k, bit 32 + k for the Var of level
/// k.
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

  /// What `results` need, in depth-first order: equal programs give equal Exprs
  /// however they were built.
  Expr finish(llvm::ArrayRef<InstrId> results) const;

private:
  llvm::SmallVector<Instr, 16> instrs;
  llvm::SmallVector<LoopSet, 16> loops;
  /// Keyed by hash; a collision takes the next free key.
  llvm::SmallDenseMap<uint64_t, InstrId, 32> ids;
};

/// `value` truncated to the integer or Bool `type`, and extended as it is.
int64_t wrapInteger(int64_t value, DType type);

} // namespace dagplan::dag
