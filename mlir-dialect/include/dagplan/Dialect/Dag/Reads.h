// Finds how an expression moves through the arrays that it reads, which decides
// how a map can be tiled.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

namespace dagplan::dag {

/// An array is tiled by rows only if it has at most this many axes, and this
/// many elements in one row.
constexpr size_t maxRowRank = 8;
constexpr int64_t maxRowElements = 32768;

/// One read of an array, by an Operand or an At instruction.
struct Read {
  InstrId id;
  mlir::Value array;
  struct Axis {
    /// The loop variables that the index depends on.
    LoopSet loops = 0;
    /// Whether the index is just one loop variable. If that is an axis of the
    /// map, it must also cover the whole axis of the array.
    bool isPlain = false;
  };
  llvm::SmallVector<Axis, 4> axes;
  /// Whether the array has the map's shape and is read at the element's own
  /// index.
  bool isElementwise = false;
  /// The most consecutive elements that a reduction reads, one in each of its
  /// iterations. It is 0 if no reduction steps along memory.
  int64_t run = 0;

  LoopSet loops() const;
  bool isInReduction() const { return (loops() >> maxAxes) != 0; }
  /// Returns the array's row axis, if the read stays in the element's own row
  /// and is at the same place in every row.
  std::optional<int64_t> followsRows(int64_t rowAxis) const {
    return axisFollowing(axisBit(rowAxis));
  }
  /// Returns the axis whose index is just this loop variable, if no other axis
  /// depends on the variable.
  std::optional<int64_t> axisFollowing(LoopSet variable) const;
};

struct Reads {
  Reads(const Expr &expr, mlir::ValueRange operands,
        llvm::ArrayRef<int64_t> shape);
  explicit Reads(MapOp map)
      : Reads(map.getExpr().getValue(), map.getInputs(), shapeOf(map)) {}

  llvm::SmallVector<Read, 4> all;
  /// The axes on which the bounds of reductions depend.
  LoopSet boundLoops = 0;
  /// Whether the expression would be the same for any shape: it uses no index,
  /// and each read is elementwise or of a single value.
  bool isShapeless = true;

  /// Returns an axis along which a reduction reads the same data of a row again
  /// and again, as a matrix product does. Of several, it returns the longest.
  std::optional<int64_t> reuseAxis(llvm::ArrayRef<int64_t> shape,
                                   int64_t rowAxis) const;
};

} // namespace dagplan::dag
