#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

#include "llvm/IR/IRBuilder.h"

namespace dagplan::codegen {

/// A function with the device kernel ABI, and a builder at its end.
class DeviceFunction {
public:
  DeviceFunction(llvm::Module &module, plan::DeviceKernelAttr kernel,
                 int computeCapability);

  plan::DeviceKernelAttr kernel;
  int computeCapability;
  llvm::Function *function;
  llvm::IRBuilder<> builder;
  /// Over all tiles, in 64 bits, and within the warp, in 32.
  llvm::Value *thread, *lane;

  llvm::Value *parameter(int64_t position, llvm::Type *type);
  /// The start of a read, a write or a local.
  llvm::Value *array(int64_t position);

  /// Runs `body` for each integer in [lo, hi).
  void loop(llvm::Value *lo, llvm::Value *hi,
            llvm::function_ref<void(llvm::Value *)> body);
  /// Storage that will become a register.
  llvm::AllocaInst *createVariable(llvm::Type *type);

private:
  llvm::Value *argument(int64_t position, llvm::Type *type);
  void createLocals(llvm::Value *threadInBlock);

  int64_t arguments;
  llvm::SmallVector<llvm::Value *> locals;
};

/// Gives the module a kernel named "kernel".
llvm::Function *emitDeviceKernel(llvm::Module &module,
                                 plan::DeviceKernelAttr kernel,
                                 int computeCapability, bool fastMath);

void emitSweep(DeviceFunction &function, plan::SweepAttr sweep);

} // namespace dagplan::codegen
