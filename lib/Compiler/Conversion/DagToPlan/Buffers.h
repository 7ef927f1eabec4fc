#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Dialect/Dag/Groups.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

#include "llvm/ADT/MapVector.h"

namespace dagplan::conversion {

using codegen::Machine;

/// An array's shape around its axis of rows.
struct RowSplit {
  RowSplit(llvm::ArrayRef<int64_t> shape, int64_t axis)
      : outer(llvm::product_of(shape.take_front(axis))), rows(shape[axis]),
        inner(llvm::product_of(shape.drop_front(axis + 1))) {}

  int64_t outer, rows, inner;
  int64_t rowElements() const { return outer * inner; }
};

/// Returns how many lanes fill a vector with the widest floats of `expr`.
int64_t lanesPerVector(const Machine &machine, const fusion::Expr &expr);

/// The buffers that outlast a group, for the values of one rank. Each is made
/// when it is first asked for, before the action that is being built.
class Buffers {
public:
  Buffers(mlir::Block &plan, const Machine &machine)
      : tileRows(std::max<int64_t>(machine.vectorBytes / 4, 8)), plan(plan) {}

  /// The rows in a tile of a row group on a CPU. They fill at least two vectors
  /// of doubles, so that each element of a matrix serves two products.
  const int64_t tileRows;

  /// Where actions and buffers go.
  mlir::OpBuilder builder() const {
    return pending ? mlir::OpBuilder(pending)
                   : mlir::OpBuilder::atBlockEnd(&plan);
  }
  /// Starts a group, and ends the one before.
  plan::GroupOp openGroup(mlir::Location location, int64_t tiles);
  void closeGroup() { pending = nullptr; }

  mlir::Value dense(mlir::Value array);
  void setDense(mlir::Value array, mlir::Value buffer);
  mlir::Value createResult(mlir::Value like);
  mlir::Value createConstant(mlir::Location location, DType dtype,
                             llvm::ArrayRef<int64_t> shape,
                             llvm::StringRef bytes);

  /// In the layout (tile, position in the row, row in the tile). A constant has
  /// this layout on request, and a temporary if it was created so; else null.
  mlir::Value tiled(mlir::Value array, int64_t axis);
  mlir::Value createTiled(mlir::Value array, int64_t axis);
  void setTiled(mlir::Value array, int64_t axis, mlir::Value buffer) {
    tiledBuffers[{array, axis}] = buffer;
  }

  /// Each array with a buffer that holds it, in the order of their turns.
  std::vector<std::pair<mlir::Value, mlir::Value>> contents() const;

  static mlir::MemRefType typeFor(mlir::Value array,
                                  llvm::ArrayRef<int64_t> shape);

private:
  fusion::Shape tiledShape(const RowSplit &split) const;

  mlir::Block &plan;
  mlir::Operation *pending = nullptr;
  llvm::MapVector<mlir::Value, mlir::Value> denseBuffers;
  llvm::MapVector<std::pair<mlir::Value, int64_t>, mlir::Value> tiledBuffers;
};

} // namespace dagplan::conversion
