// Chooses the axis of a map that its group treats as rows.

#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// Returns the axis across which a map's vectors should run, or nothing if they
/// should run along its memory. `wanted` is the row axis that all its readers
/// would like it to have.
std::optional<int64_t> chooseRowAxis(dag::MapOp map, const Reads &reads,
                                     std::optional<int64_t> wanted);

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

} // namespace dagplan::fusion
