// Chooses the axis of a map that its group treats as rows.

#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// What the readers of a map ask of it.
struct RowWish {
  /// The row axis that they agree on.
  std::optional<int64_t> axis;
  /// Whether one is a sparse product, whose counts of NaNs read the rows that
  /// it has in its tile anyway.
  bool isOfProduct = false;
};

/// Returns the axis across which a map's vectors should run, or nothing if they
/// should run along its memory.
std::optional<int64_t> chooseRowAxis(dag::MapOp map, const Reads &reads,
                                     RowWish wish);

/// Returns whether vectors that run along the map's memory would be full, and
/// would read all its operands in about their own order.
bool readsAlongLines(dag::MapOp map, const Reads &reads,
                     const codegen::Caches &caches);

/// Whether the map reduces rows of an input that fill a few vectors, and needs
/// each for one result only. Transposing them would cost more than the rest.
bool reducesInputOnce(dag::MapOp map, const Reads &reads);

/// Whether the map has short rows, and whatever it gathers is whole rows too.
bool takesShortRows(dag::MapOp map, const Reads &reads);

/// Whether the map shifts an array a little along `axis`, as a part of a
/// stencil does. In a row group along that axis, such a read would be a gather.
bool shiftsRows(dag::MapOp map, const Reads &reads, int64_t axis);

/// Whether a reduction reads each row at columns that come from a table, as a
/// sparse product does. Along memory, those reads would be gathers.
bool looksUpColumns(const Expr &expr, const Reads &reads, int64_t rowAxis);

} // namespace dagplan::fusion
