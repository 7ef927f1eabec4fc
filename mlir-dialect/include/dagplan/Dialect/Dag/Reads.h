#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

namespace dagplan::dag {

/// Limits on an array that is tiled by rows.
constexpr size_t maxRowRank = 8;
constexpr int64_t maxRowElements = 32768;

/// How one Operand or At of an expression moves through its array.
struct Read {
  InstrId id;
  mlir::Value array;
  struct Axis {
    /// The loop variables that the index depends on.
    LoopSet loops = 0;
    /// The index is that one variable, and as an Index covers the whole axis.
    bool isPlain = false;
  };
  llvm::SmallVector<Axis, 4> axes;
  /// The array has the expression's shape, and is read at the element's index.
  bool isElementwise = false;

  LoopSet loops() const;
  bool isInReduction() const { return (loops() >> maxAxes) != 0; }
  /// The array's axis of rows, if the read stays in the element's own row and
  /// is at the same place in every row.
  std::optional<int64_t> followsRows(int64_t rowAxis) const {
    return axisFollowing(axisBit(rowAxis));
  }
  /// The only axis that depends on this loop variable, if it is just that.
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
  /// Nothing depends on the shape: no Index is used, and each read is
  /// elementwise or of a single value.
  bool isShapeless = true;

  /// An axis along which a reduction reads the same row data again and again,
  /// as a matrix product does: the longest one.
  std::optional<int64_t> reuseAxis(llvm::ArrayRef<int64_t> shape,
                                   int64_t rowAxis) const;
};

} // namespace dagplan::dag
