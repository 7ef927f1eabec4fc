// Declares the operations that the threads of a warp do together. All 32
// threads must reach each of them.

#pragma once

#include "Compiler/Target/LLVM/Operations.h"

namespace dagplan::codegen::warp {

/// Orders the threads' accesses to shared memory.
void synchronize(llvm::IRBuilder<> &builder);

/// Combines the `value` of all threads by `op`, and gives each the result.
Number reduce(llvm::IRBuilder<> &builder, Operations &operations, Opcode op,
              DType dtype, Number value);

/// Adds an 8 x 4 by 4 x 8 product of doubles to the two sums at the addresses
/// `sums`. From sm_90 on, a second `left` with two more sums adds 8 more rows.
void multiply(llvm::IRBuilder<> &builder, llvm::ArrayRef<llvm::Value *> left,
              llvm::Value *right, llvm::ArrayRef<llvm::Value *> sums);

/// Transposes the 8 x 8 sums of a product, of which the thread has the two at
/// the addresses `sums`.
void transpose(llvm::IRBuilder<> &builder, llvm::Value *lane,
               llvm::ArrayRef<llvm::Value *> sums);

} // namespace dagplan::codegen::warp
