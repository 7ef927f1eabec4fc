#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

#include "llvm/ADT/SetVector.h"

namespace dagplan::conversion {

using fusion::Expr;
using fusion::Instr;
using fusion::InstrId;
using fusion::Opcode;

/// The parameter that stands for a float literal; nothing for zero, which
/// simplifies, and for other instructions.
std::optional<int64_t> literalBits(const Instr &instr);

/// One launch under construction, with the nests of its kernel. What differs
/// between equal computations, such as float literals, becomes a parameter.
class KernelDraft {
public:
  explicit KernelDraft(mlir::MLIRContext *context) : context(context) {}

  /// The expressions of the nest that is open.
  scalar::Simplifier &nest() { return expr; }

  /// Opens the next loop, of at most `maxTrips`, and gives its counter.
  InstrId loop(InstrId trips, int64_t maxTrips);
  InstrId lane(int64_t lanes);
  InstrId tile();
  /// A size as a parameter. Ask for each only once.
  InstrId size(int64_t value);
  /// A parameter in place of a float literal; nothing for other instructions.
  std::optional<InstrId> literal(const Instr &instr);

  InstrId load(mlir::Value buffer, InstrId offset);
  void store(mlir::Value buffer, InstrId offset, InstrId value);
  void closeNest();

  /// With a `queue`, the kernel prefetches, and the caller sets its share.
  plan::LaunchOp createLaunch(mlir::OpBuilder &builder, mlir::Location location,
                              mlir::Value queue = nullptr);

private:
  InstrId parameter(int64_t number, DType type);

  mlir::MLIRContext *context;
  /// A buffer may be among both.
  llvm::SetVector<mlir::Value> reads, writes;
  llvm::DenseMap<mlir::Value, int64_t> readNumbers, writeNumbers;
  llvm::SmallVector<int64_t> parameters;
  llvm::DenseMap<std::pair<int64_t, int>, int64_t> literals;

  struct Nest {
    int64_t loops = 0, lanes = 1;
    Expr body;
  };
  llvm::SmallVector<Nest, 2> closed;
  Nest current;
  scalar::Simplifier expr;
  llvm::SmallVector<InstrId> results;
};

} // namespace dagplan::conversion
