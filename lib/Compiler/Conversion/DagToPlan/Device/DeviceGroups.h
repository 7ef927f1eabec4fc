// Declares the lowering of a group for a GPU, and the two kinds of kernel that
// it can become.

#pragma once

#include "Compiler/Conversion/DagToPlan/Buffers.h"

namespace dagplan::conversion {

/// The maps of one kernel, each after those that it reads.
using KernelMaps = llvm::ArrayRef<dag::MapOp>;

struct DeviceOptions {
  const codegen::Gpu &gpu;
  /// Whether products that are only added to each other may share their sums.
  /// That saves registers, but equal products then no longer cancel exactly.
  bool sharesSums;
};

/// Makes one kernel of a group, or several if it is too large for one.
void lowerDeviceGroup(llvm::ArrayRef<dag::MapOp> group, Buffers &buffers,
                      DeviceOptions options);

// Both kinds of lowering return an estimate of the registers that a thread
// needs.

/// Gives each element a thread, or a whole warp if it is a long sum. The maps
/// must have one shape, and read each other only element by element.
int64_t lowerByElements(KernelMaps maps, Buffers &buffers,
                        const codegen::Gpu &gpu);

/// Gives each row a few threads. Fails, and adds no group, if the values that
/// the kernel keeps between sweeps do not fit in shared and private memory.
std::optional<int64_t> lowerByRows(KernelMaps maps, Buffers &buffers,
                                   DeviceOptions options);

/// Returns how many instructions of `expr` need machine code.
inline int64_t countOperations(const fusion::Expr &expr) {
  return llvm::count_if(expr.instrs, [](const fusion::Instr &instr) {
    return instr.op != dag::Opcode::Const && instr.op != dag::Opcode::Index;
  });
}

/// Returns the maps whose values must be written to global memory.
llvm::DenseSet<mlir::Value> findResults(KernelMaps maps);

} // namespace dagplan::conversion
