#pragma once

#include "Compiler/Conversion/DagToPlan/Buffers.h"

namespace dagplan::conversion {

/// The maps of one kernel, each after those that it reads.
using Piece = llvm::ArrayRef<dag::MapOp>;

struct DeviceOptions {
  const codegen::Gpu &gpu;
  /// Whether products that are only added may share their sums. That saves
  /// registers, but equal products then no longer cancel.
  bool sharesSums;
};

/// Makes one kernel of a group, or several of one that is too large for that.
void lowerDeviceGroup(llvm::ArrayRef<dag::MapOp> group, Buffers &buffers,
                      DeviceOptions options);

/// Gives each element a thread, or a warp for its sums. The maps have one
/// shape, and read each other element by element.
void lowerByElements(Piece piece, Buffers &buffers, const codegen::Gpu &gpu);

/// Gives each row a few threads. Fails, and adds no group, if what they pass to
/// each other does not fit in shared memory.
mlir::LogicalResult lowerByRows(Piece piece, Buffers &buffers,
                                DeviceOptions options);

/// The instructions of `expr` that take code.
inline int64_t countOperations(const fusion::Expr &expr) {
  return llvm::count_if(expr.instrs, [](const fusion::Instr &instr) {
    return instr.op != dag::Opcode::Const && instr.op != dag::Opcode::Index;
  });
}

/// The values of a piece that must reach global memory.
llvm::DenseSet<mlir::Value> findResults(Piece piece);

} // namespace dagplan::conversion
