// Emits the intrinsics for a warp's barrier, shuffles and matrix products.

#include "Warp.h"

#include "llvm/IR/IntrinsicsNVPTX.h"

#include <bit>

using namespace llvm;

namespace dagplan::codegen::warp {
namespace {

/// This mask has one bit for each thread of a warp.
constexpr uint32_t allThreads = UINT32_MAX;
constexpr unsigned threads = std::popcount(allThreads);

/// Returns another thread's `value`. `intrinsic` and `lane` choose that thread.
/// A shuffle moves 32 bits, so a wider value takes two.
Value *shuffle(IRBuilder<> &builder, Intrinsic::ID intrinsic, Value *value,
               Value *lane) {
  Type *type = value->getType();
  unsigned width = type->getScalarSizeInBits();
  Type *whole = builder.getInt64Ty();
  Value *bits = builder.CreateZExt(
      builder.CreateBitCast(value, builder.getIntNTy(width)), whole);
  Value *result = builder.getInt64(0);
  for (unsigned shift = 0; shift < width; shift += 32) {
    Value *word = builder.CreateIntrinsic(
        intrinsic, {builder.getInt32(allThreads),
                    builder.CreateTrunc(builder.CreateLShr(bits, shift),
                                        builder.getInt32Ty()),
                    lane, builder.getInt32(threads - 1)});
    result = builder.CreateOr(
        builder.CreateShl(builder.CreateZExt(word, whole), shift), result);
  }
  return builder.CreateBitCast(
      builder.CreateTrunc(result, builder.getIntNTy(width)), type);
}

} // namespace

void synchronize(IRBuilder<> &builder) {
  builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync,
                          builder.getInt32(allThreads));
}

Number reduce(IRBuilder<> &builder, Operations &operations, Opcode op,
              DType dtype, Number value) {
  for (unsigned distance = threads / 2; distance > 0; distance /= 2) {
    Number other = value.map([&](Value *part) {
      return shuffle(builder, Intrinsic::nvvm_shfl_sync_bfly_i32, part,
                     builder.getInt32(distance));
    });
    value = operations.apply(op, dtype, dtype, {value, other});
  }
  // All threads take the first thread's result. They all store it, and their
  // own could differ, since the order of a minimum's arguments decides the sign
  // of a zero.
  return value.map([&](Value *part) {
    return shuffle(builder, Intrinsic::nvvm_shfl_sync_idx_i32, part,
                   builder.getInt32(0));
  });
}

void multiply(IRBuilder<> &builder, ArrayRef<Value *> left, Value *right,
              ArrayRef<Value *> sums) {
  assert(sums.size() == 2 * left.size() && "each left factor has two sums");
  SmallVector<Value *> args(left);
  args.push_back(right);
  for (Value *address : sums)
    args.push_back(builder.CreateLoad(builder.getDoubleTy(), address));
  Value *result = builder.CreateIntrinsic(
      left.size() == 1 ? Intrinsic::nvvm_mma_m8n8k4_row_col_f64
                       : Intrinsic::nvvm_mma_m16n8k4_row_col_f64,
      args);
  for (auto [k, address] : enumerate(sums))
    builder.CreateStore(builder.CreateExtractValue(result, k), address);
}

// Thread 4g + t holds the entries (g, 2t) and (g, 2t + 1). It needs entry g % 2
// of the threads 4(2t + e) + g / 2, for e of 0 and 1. Odd and even g take the
// two in opposite orders, so that no thread is asked for both entries at once.
void transpose(IRBuilder<> &builder, Value *lane, ArrayRef<Value *> sums) {
  Value *oddBit = builder.CreateAnd(lane, 4);
  Value *isOdd = builder.CreateIsNotNull(oddBit);
  auto swappedIfOdd = [&](Value *a, Value *b) {
    return std::array{builder.CreateSelect(isOdd, b, a),
                      builder.CreateSelect(isOdd, a, b)};
  };
  Value *first = builder.CreateLoad(builder.getDoubleTy(), sums[0]);
  auto entries =
      swappedIfOdd(first, builder.CreateLoad(builder.getDoubleTy(), sums[1]));
  Value *source = builder.CreateShl(builder.CreateAnd(lane, 3), 3);
  source = builder.CreateOr(source, builder.CreateLShr(lane, 3));
  source = builder.CreateOr(source, oddBit);
  for (auto [round, entry] : enumerate(entries))
    entry = shuffle(builder, Intrinsic::nvvm_shfl_sync_idx_i32, entry,
                    builder.CreateXor(source, 4 * round));
  entries = swappedIfOdd(entries[0], entries[1]);
  for (auto [entry, address] : zip_equal(entries, sums))
    builder.CreateStore(entry, address);
}

} // namespace dagplan::codegen::warp
