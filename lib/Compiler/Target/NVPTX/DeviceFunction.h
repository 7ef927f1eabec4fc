// Declares the LLVM function that a GPU kernel is emitted into, and its
// emitters.

#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

#include "llvm/IR/IRBuilder.h"

namespace dagplan::codegen {

/// An LLVM function with the device kernel ABI, and a builder that appends to
/// it.
class DeviceFunction {
public:
  DeviceFunction(llvm::Module &module, plan::DeviceKernelAttr kernel,
                 int computeCapability);

  plan::DeviceKernelAttr kernel;
  int computeCapability;
  llvm::Function *function;
  llvm::IRBuilder<> builder;
  /// The thread's number over all tiles, in 64 bits, and within its warp, in
  /// 32.
  llvm::Value *thread, *lane;

  llvm::Value *parameter(int64_t position, llvm::Type *type);
  /// Returns the address of one of the kernel's reads, writes or locals.
  llvm::Value *array(int64_t position);

  /// Emits a loop over [lo, hi). It stays rolled if registers are limited.
  void loop(llvm::Value *lo, llvm::Value *hi,
            llvm::function_ref<void(llvm::Value *)> body);
  /// Allocates storage in the entry block, which LLVM later turns into
  /// registers.
  llvm::AllocaInst *createVariable(llvm::Type *type);

private:
  llvm::Value *argument(int64_t position, llvm::Type *type);
  void createLocals(llvm::Value *threadInBlock);

  int64_t arguments;
  llvm::SmallVector<llvm::Value *> locals;
};

/// Adds the kernel to `module`, under the name "kernel".
llvm::Function *emitDeviceKernel(llvm::Module &module,
                                 plan::DeviceKernelAttr kernel,
                                 int computeCapability, bool fastMath);

void emitSweep(DeviceFunction &function, plan::SweepAttr sweep);

} // namespace dagplan::codegen
