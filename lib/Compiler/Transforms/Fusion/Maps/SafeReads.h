#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// Clamps each index of `map` that is not proven in range, and adds a check
/// that fails where the map would have used such an index, or would raise an
/// integer to a negative power. Only the chosen branch of a Select counts.
void guardMap(dag::MapOp map);

/// An element of an index array as a position on an axis: negative ones wrap,
/// and the rest are clamped.
InstrId wrapIndex(MapBuilder &draft, InstrId element, int64_t extent);

/// Adds a check before `op` that every element of `array` indexes this axis.
void checkIndexArray(mlir::Operation *op, mlir::Value array, int64_t axis,
                     int64_t extent);

/// Adds a check before `op` that `failed` holds for no element of the draft.
void addCheck(mlir::Operation *op, MapBuilder &draft, InstrId failed,
              const llvm::Twine &message);

} // namespace dagplan::fusion
