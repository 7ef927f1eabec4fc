// Declares the loads, stores and gathers of CPU kernels.

#pragma once

#include "Compiler/Target/LLVM/Operations.h"
#include "KernelFunction.h"

namespace dagplan::codegen {

/// A block of this many columns takes two rounds of shuffles and few registers.
constexpr int64_t maxBlockColumns = 4;

/// These move a block between memory, where each of `rows` is the address of
/// its consecutive items, and registers, where each vector is a column. An item
/// has the vector type `item`. Both extents are powers of two, and there are no
/// more columns than rows.
KernelFunction::Values loadColumns(llvm::IRBuilder<> &builder,
                                   llvm::FixedVectorType *item,
                                   llvm::ArrayRef<llvm::Value *> rows,
                                   int64_t columns);
void storeColumns(llvm::IRBuilder<> &builder,
                  llvm::ArrayRef<llvm::Value *> rows,
                  KernelFunction::Values columns);

/// Emits accesses to elements of one dtype. In memory a Bool is a byte, and the
/// two parts of a complex number are adjacent.
class ElementAccess {
public:
  ElementAccess(KernelFunction &kernel, const Operations &operations,
                DType dtype);

  /// Returns the address of an element. `offset` is a scalar.
  llvm::Value *address(llvm::Value *base, llvm::Value *offset);
  /// Loads consecutive elements. With one lane, the result is a scalar.
  Number load(llvm::Value *address, unsigned lanes);
  void store(llvm::Value *address, Number value);
  /// Stores real vectors without reading their lines into the cache, if their
  /// address has the alignment that this needs. Other threads may not see them
  /// before the fence that the runtime puts after a thread's tiles.
  void storePastCaches(llvm::Value *address, Number vector);

  /// Up to this stride, whole vectors and shuffles beat one access for each
  /// lane.
  static constexpr int64_t maxShuffledStride = 4;
  static bool isShuffled(int64_t stride, int64_t lanes) {
    return std::abs(stride) <= std::min(maxShuffledStride, lanes / 2);
  }
  /// These access the elements that lie `stride` apart, from `first` on. The
  /// load may also read those between them. It returns one vector for each of
  /// `components` neighbouring first elements, which are at most a stride.
  llvm::SmallVector<Number> loadStrided(llvm::Value *first, unsigned lanes,
                                        int64_t stride, int64_t components = 1);
  void storeStrided(llvm::Value *first, Number vector, int64_t stride);
  /// Stores lane 0 of each of the vectors, then lane 1 of each, and so on.
  void storeInterleaved(llvm::Value *address, llvm::ArrayRef<Number> vectors);
  /// Loads a vector with one element for each of the scalar `offsets`.
  Number gather(llvm::Value *base, llvm::ArrayRef<llvm::Value *> offsets);

private:
  llvm::Value *toRegister(llvm::Value *stored);

  KernelFunction &kernel;
  llvm::IRBuilder<> &builder;
  DType dtype;
  /// The type in memory of a real number, or of one part of a complex number.
  llvm::Type *part;
  llvm::Align alignment;
};

} // namespace dagplan::codegen
