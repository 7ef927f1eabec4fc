// Declares the LLVM function that a CPU kernel is emitted into, with its loops,
// branches and prefetches, and the emitters that fill it.

#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

#include "llvm/IR/IRBuilder.h"

namespace dagplan::codegen {

/// An LLVM function with the kernel ABI, `(args, scratch, tile)`, and a builder
/// that appends to it.
class KernelFunction {
public:
  KernelFunction(llvm::Module &module, const Machine &machine, bool fastMath);

  llvm::Function *function;
  llvm::IRBuilder<> builder;
  const Machine &machine;

  llvm::Value *arguments() const { return function->getArg(0); }
  llvm::Value *scratch() const { return function->getArg(1); }
  llvm::Value *tile() const { return function->getArg(2); }
  /// Loads entry `position` of `args`, which begins with a value of `type`.
  llvm::Value *argument(int64_t position, llvm::Type *type);
  /// Returns a buffer's address. The entry of one in the tile scratch is an
  /// offset from the scratch's start.
  llvm::Value *buffer(int64_t position, bool isInScratch);
  /// Returns memory on the stack, aligned for vectors.
  llvm::Value *allocate(int64_t bytes);

  using Values = llvm::SmallVector<llvm::Value *>;
  /// Emits a loop over [lo, hi). `body` gets the counter and the carried
  /// values, and gives their next values. Returns the last of those.
  Values loop(llvm::Value *lo, llvm::Value *hi,
              llvm::ArrayRef<llvm::Value *> carried,
              llvm::function_ref<Values(llvm::Value *, Values)> body);
  /// Emits a loop over [0, trips) that carries nothing.
  void repeat(int64_t trips, llvm::function_ref<void(llvm::Value *)> body);
  /// Emits an if and its else, and returns the values of the side that ran.
  Values branch(llvm::Value *condition, llvm::function_ref<Values()> body,
                llvm::function_ref<Values()> otherwise);

  /// Spreads the `count` addresses that start at entry `first` of `queue`
  /// evenly over the executions of `prefetchNext`. That emits nothing inside a
  /// branch, or a loop whose number of iterations is not a constant.
  void beginPrefetching(llvm::Value *queue, llvm::Value *first,
                        llvm::Value *count);
  void prefetchNext();
  /// Does what `prefetchNext` does, as many times in a row as the launch needs.
  void prefetchBurst();
  void endPrefetching();

private:
  llvm::BasicBlock *createBlock();

  llvm::Value *queue = nullptr;
  /// The position in the queue, and how far each prefetch advances it. Both are
  /// in fixed point.
  llvm::Value *cursor = nullptr;
  llvm::Instruction *step = nullptr;
  /// The length of a burst, less one.
  llvm::Instruction *extra = nullptr;
  /// How often the code at the insertion point runs in one call of the kernel,
  /// and how many prefetches and bursts one call has run so far.
  uint64_t executions = 1, prefetches = 0, bursts = 0;
};

void emitLoopKernel(KernelFunction &function, plan::LoopKernelAttr kernel);
void emitPrefetchKernel(KernelFunction &function,
                        plan::PrefetchKernelAttr kernel);
void emitTransposeKernel(KernelFunction &function,
                         plan::TransposeKernelAttr kernel);

} // namespace dagplan::codegen
