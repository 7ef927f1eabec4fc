#pragma once

#include "Compiler/Target/LLVM/Operations.h"
#include "KernelFunction.h"

namespace dagplan::codegen {

/// Loads and stores of numbers of one dtype. In memory a Bool is a byte, and
/// the parts of a complex number are adjacent.
class Memory {
public:
  Memory(KernelFunction &kernel, const Operations &operations, DType dtype);

  /// The address of an element; `offset` is a scalar.
  llvm::Value *address(llvm::Value *base, llvm::Value *offset);
  /// Consecutive elements. One lane is a scalar.
  Number load(llvm::Value *address, unsigned lanes);
  void store(llvm::Value *address, Number value);
  /// One element for each of the scalar `offsets`.
  Number gather(llvm::Value *base, llvm::ArrayRef<llvm::Value *> offsets);

private:
  llvm::Value *toRegister(llvm::Value *stored);

  llvm::IRBuilder<> &builder;
  DType dtype;
  /// Of one part, in memory.
  llvm::Type *part;
  llvm::Align alignment;
};

} // namespace dagplan::codegen
