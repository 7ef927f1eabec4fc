// Emits the kernels that copy a tile's rows between an array's dense layout and
// the tiled one, in which the rows lie side by side.

#include "ElementAccess.h"

#include <bit>

using namespace llvm;

namespace dagplan::codegen {
namespace {

using Values = KernelFunction::Values;

/// Moves blocks of `rows` by `columns` items between the two layouts.
class TransposeEmitter {
public:
  TransposeEmitter(KernelFunction &function, plan::TransposeKernelAttr kernel)
      : function(function), builder(function.builder), kernel(kernel),
        itemBytes(kernel.getItemBytes()),
        scalarsPerItem(itemBytes == 16 ? 2 : 1),
        rows(std::min(kernel.getTileRows(),
                      function.machine.vectorBytes / itemBytes)),
        columns(std::min<int64_t>(
            {rows, maxBlockColumns,
             int64_t(std::bit_floor(uint64_t(kernel.getInner())))})) {
    scalarType = itemBytes >= 8   ? builder.getDoubleTy()
                 : itemBytes == 4 ? builder.getFloatTy()
                                  : builder.getIntNTy(8 * itemBytes);
  }

  void run() {
    bool toTile = kernel.getToTile();
    dense = function.buffer(toTile ? 0 : 1, /*isInScratch=*/false);
    tile = function.buffer(toTile ? 1 : 0, /*isInScratch=*/true);
    totalRows = function.argument(2, builder.getInt64Ty());
    function.repeat(kernel.getOuter(), [&](Value *outer) {
      function.repeat(kernel.getTileRows() / rows, [&](Value *block) {
        moveRows(outer, scale(block, rows));
      });
    });
  }

private:
  Value *scale(Value *value, int64_t factor) {
    return builder.CreateMul(value, builder.getInt64(factor));
  }
  Value *item(Value *base, Value *offset) {
    return builder.CreatePtrAdd(base, scale(offset, itemBytes));
  }
  Value *load(Value *address, int64_t items) {
    return builder.CreateAlignedLoad(
        FixedVectorType::get(scalarType, items * scalarsPerItem), address,
        Align(1));
  }

  void moveRows(Value *outer, Value *rowInTile) {
    int64_t inner = kernel.getInner();
    Value *first = builder.CreateAdd(
        scale(function.tile(), kernel.getTileRows()), rowInTile);
    Value *last = builder.CreateSub(totalRows, builder.getInt64(1));
    Value *layer =
        item(dense, scale(builder.CreateMul(outer, totalRows), inner));
    Values starts;
    for (int64_t row = 0; row < rows; ++row)
      starts.push_back(
          item(layer,
               scale(builder.CreateBinaryIntrinsic(
                         Intrinsic::smin,
                         builder.CreateAdd(first, builder.getInt64(row)), last),
                     inner)));
    Value *tileStart =
        item(tile, builder.CreateAdd(scale(outer, inner * kernel.getTileRows()),
                                     rowInTile));
    // The last block overlaps the one before it, so there is no remainder.
    function.repeat(divideCeilSigned(inner, columns), [&](Value *block) {
      Value *column =
          builder.CreateBinaryIntrinsic(Intrinsic::smin, scale(block, columns),
                                        builder.getInt64(inner - columns));
      Value *inTile = item(tileStart, scale(column, kernel.getTileRows()));
      moveBlock(
          map_to_vector(starts, [&](Value *row) { return item(row, column); }),
          inTile);
    });
  }

  void moveBlock(ArrayRef<Value *> inRows, Value *inTile) {
    auto inColumn = [&](int64_t column) {
      return item(inTile, builder.getInt64(column * kernel.getTileRows()));
    };
    if (kernel.getToTile()) {
      for (auto [k, column] : enumerate(loadColumns(
               builder, FixedVectorType::get(scalarType, scalarsPerItem),
               inRows, columns)))
        builder.CreateAlignedStore(column, inColumn(int64_t(k)), Align(1));
      return;
    }
    Values vectors;
    for (int64_t k = 0; k < columns; ++k)
      vectors.push_back(load(inColumn(k), rows));
    storeColumns(builder, inRows, vectors);
  }

  KernelFunction &function;
  IRBuilder<> &builder;
  plan::TransposeKernelAttr kernel;
  /// Vectors hold scalars of `scalarType`. A complex128 item takes two of them.
  int64_t itemBytes, scalarsPerItem, rows, columns;
  Type *scalarType;
  Value *dense = nullptr, *tile = nullptr, *totalRows = nullptr;
};

} // namespace

void emitTransposeKernel(KernelFunction &function,
                         plan::TransposeKernelAttr kernel) {
  TransposeEmitter(function, kernel).run();
}

} // namespace dagplan::codegen
