#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

#include "llvm/IR/IRBuilder.h"

namespace dagplan::codegen {

/// A function with the kernel ABI, and a builder at its end.
class KernelFunction {
public:
  KernelFunction(llvm::Module &module, const Machine &machine, bool fastMath);

  llvm::Function *function;
  llvm::IRBuilder<> builder;
  const Machine &machine;

  llvm::Value *arguments() const { return function->getArg(0); }
  llvm::Value *tile() const { return function->getArg(2); }
  /// The entry of `args` at `position`, which begins with a value of `type`.
  llvm::Value *argument(int64_t position, llvm::Type *type);
  llvm::Value *buffer(int64_t position, bool isInScratch);

  using Values = llvm::SmallVector<llvm::Value *>;
  /// Runs `body` for each integer in [lo, hi). It gives the next values of what
  /// the loop carries, and the last of them are returned.
  Values loop(llvm::Value *lo, llvm::Value *hi,
              llvm::ArrayRef<llvm::Value *> carried,
              llvm::function_ref<Values(llvm::Value *, Values)> body);
  void repeat(int64_t trips, llvm::function_ref<void(llvm::Value *)> body);
  /// What `body` gives if `condition` holds, and else what `otherwise` gives.
  Values branch(llvm::Value *condition, llvm::function_ref<Values()> body,
                llvm::function_ref<Values()> otherwise);

  /// Spreads the `count` addresses from `first` on in `queue` evenly over the
  /// calls of `prefetchNext`, which does nothing in a loop of unknown trips.
  void beginPrefetching(llvm::Value *queue, llvm::Value *first,
                        llvm::Value *count);
  void prefetchNext();
  void endPrefetching();

private:
  llvm::BasicBlock *createBlock();

  llvm::Value *queue = nullptr;
  /// The position in the queue, and its step, in fixed point.
  llvm::Value *cursor = nullptr;
  llvm::Instruction *step = nullptr;
  /// How often the current point runs, and `prefetchNext` has in all.
  uint64_t executions = 1, prefetches = 0;
};

void emitLoopKernel(KernelFunction &function, plan::LoopKernelAttr kernel);
void emitPrefetchKernel(KernelFunction &function,
                        plan::PrefetchKernelAttr kernel);
void emitTransposeKernel(KernelFunction &function,
                         plan::TransposeKernelAttr kernel);

} // namespace dagplan::codegen
