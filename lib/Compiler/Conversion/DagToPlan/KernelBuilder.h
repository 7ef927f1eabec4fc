// Declares what building a kernel takes on any machine: numbering its buffers
// and parameters, and collecting the expressions of its loop nests.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

#include "llvm/ADT/MapVector.h"

namespace dagplan::conversion {

using fusion::Expr;
using fusion::Indices;
using fusion::Instr;
using fusion::InstrId;
using fusion::Opcode;

/// Builds one launch together with its kernel. Buffers and float literals
/// become arguments, so that computations that differ only in those share code.
class KernelBuilder {
public:
  /// Returns the builder of the expressions in the loop nest that is open.
  scalar::Simplifier &nest() { return expr; }

  /// Returns a parameter to use in place of `instr`, if that is a float
  /// literal. Zero stays a literal, because it lets expressions simplify.
  std::optional<InstrId> literal(const Instr &instr);

  /// These return an element of a buffer, to load or to store to. On a GPU,
  /// `follows` is the buffer's axis whose index rises with the thread's row.
  InstrId read(mlir::Value buffer, InstrId offset,
               std::optional<int64_t> follows = std::nullopt);
  InstrId written(mlir::Value buffer, InstrId offset, int64_t follows = -1);

protected:
  /// A kernel numbers its arrays in the order reads, writes, locals. Until all
  /// are counted, each kind has a range of its own, and so have the scalars.
  static constexpr int64_t firstWrite = int64_t{1} << 40;
  static constexpr int64_t firstLocal = 2 * firstWrite;
  static constexpr int64_t firstScalar = 3 * firstWrite;

  /// Returns the parameter with these bits, unless there is no room for it.
  std::optional<InstrId> parameter(int64_t bits, DType dtype);
  /// Returns scalar `number`, which lies in [0, max]. Scalar 0 is the number of
  /// the tile or thread, and the parameters follow.
  InstrId boundedScalar(int64_t number, int64_t max);
  /// Returns the body of the open nest, and opens an empty one.
  Expr takeBody();
  /// Gives the arrays and scalars of `body` their final numbers.
  dag::ExprAttr renumber(mlir::MLIRContext *context, Expr body) const;

  /// Each buffer maps to its axis that follows the rows, or to -1. A buffer may
  /// be both read and written.
  llvm::MapVector<mlir::Value, int64_t> reads, writes;
  llvm::SmallVector<int64_t> parameters;
  /// Once there are this many parameters, further literals stay in the code.
  size_t maxParameters = SIZE_MAX;
  scalar::Simplifier expr;
  /// The results of the open nest's body.
  llvm::SmallVector<InstrId> results;

private:
  /// The number of the scalar that holds each literal, by its bits and dtype.
  llvm::DenseMap<std::pair<int64_t, int>, int64_t> literals;
};

/// Returns the read that instruction `id` makes.
const fusion::Read &readAt(const fusion::Reads &reads, InstrId id);

/// Returns, for each instruction, whether it depends on an array's contents.
std::vector<bool> dependsOnArrays(const Expr &expr);

} // namespace dagplan::conversion
