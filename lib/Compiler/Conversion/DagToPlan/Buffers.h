// Declares the table that says which buffer of the plan holds each array of a
// rank, and in which layout.

#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Dialect/Dag/Groups.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

#include "llvm/ADT/MapVector.h"

#include <deque>

namespace dagplan::conversion {

using codegen::Machine;

/// Returns the axis of the rows of a map in a row group.
inline int64_t rowAxisOf(mlir::Operation *map) {
  return dag::rowAxisMark.valueOf(map).value_or(0);
}

/// An array's shape as three extents: that of the axis of rows, and the
/// products of the axes before and after it.
struct RowSplit {
  RowSplit(llvm::ArrayRef<int64_t> shape, int64_t axis)
      : outer(llvm::product_of(shape.take_front(axis))), rows(shape[axis]),
        inner(llvm::product_of(shape.drop_front(axis + 1))) {}

  int64_t outer, rows, inner;
  int64_t rowElements() const { return outer * inner; }
};

/// Returns how many lanes fill a vector with the widest floats of `expr`.
int64_t lanesPerVector(const Machine &machine, const fusion::Expr &expr);

/// Arrays of one type that are interleaved in one buffer, whose last axis is
/// the field. A gather then finds all of them in a few cache lines, and loads
/// several with each instruction. The rows are padded to whole tiles.
struct Bundle {
  llvm::SmallVector<mlir::Value> fields;
  mlir::Value buffer;
};

/// The buffers that outlast a group. Each is created when it is first asked
/// for, and its op goes before the action that is being built.
class Buffers {
public:
  Buffers(mlir::Block &plan, const Machine &machine, int64_t tileRows)
      : machine(machine), tileRows(tileRows), plan(plan) {}

  const Machine &machine;
  /// The rows in a tile of a row group on a CPU.
  const int64_t tileRows;

  /// Returns a builder at the end of the rank, or before the group that is
  /// open.
  mlir::OpBuilder builder() const {
    return current ? mlir::OpBuilder(current)
                   : mlir::OpBuilder::atBlockEnd(&plan);
  }
  /// Appends an empty group to the rank, and closes any that was open.
  plan::GroupOp openGroup(mlir::Location location, int64_t tiles);
  void closeGroup() { current = nullptr; }
  /// Returns the groups that were opened since the last call.
  llvm::SmallVector<plan::GroupOp> takeNewGroups() {
    return std::exchange(newGroups, {});
  }

  /// Returns the buffer that holds `array` in row-major order. Unless
  /// `setDense` has given it one, that is a new constant or temporary.
  mlir::Value dense(mlir::Value array);
  /// Returns that buffer if there is one yet, and otherwise null.
  mlir::Value findDense(mlir::Value array) const {
    return denseBuffers.lookup(array);
  }
  void setDense(mlir::Value array, mlir::Value buffer);
  mlir::Value createResult(mlir::Value like);
  mlir::Value createConstant(mlir::Location location, DType dtype,
                             llvm::ArrayRef<int64_t> shape,
                             llvm::StringRef bytes);

  /// Returns the buffer that holds `array` in the tiled layout, whose axes are
  /// the tile, the position in the row, and the row in the tile. A constant is
  /// converted on request. Any other array has none unless it was given one.
  mlir::Value tiled(mlir::Value array, int64_t axis);
  mlir::Value createTiled(mlir::Value array, int64_t axis);
  void setTiled(mlir::Value array, int64_t axis, mlir::Value buffer) {
    tiledBuffers[{array, axis}] = buffer;
  }

  void createBundle(llvm::ArrayRef<mlir::Value> fields);
  /// Returns null unless `array` is in a bundle. It then has no other buffer.
  const Bundle *bundleOf(mlir::Value array) const {
    return bundled.lookup(array);
  }

  /// Returns each array with each buffer that holds it, in a stable order.
  std::vector<std::pair<mlir::Value, mlir::Value>> contents() const;

  static mlir::MemRefType typeFor(mlir::Value array,
                                  llvm::ArrayRef<int64_t> shape);

private:
  fusion::Shape tiledShape(const RowSplit &split) const;

  mlir::Block &plan;
  /// The group that is open, if any.
  mlir::Operation *current = nullptr;
  llvm::SmallVector<plan::GroupOp> newGroups;
  llvm::MapVector<mlir::Value, mlir::Value> denseBuffers;
  llvm::MapVector<std::pair<mlir::Value, int64_t>, mlir::Value> tiledBuffers;
  std::deque<Bundle> bundles;
  llvm::DenseMap<mlir::Value, const Bundle *> bundled;
};

} // namespace dagplan::conversion
