// Builds and recognizes the maps that stand for stacks and concatenations.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// A map computes every branch for every element, which is cheap enough for a
/// join of this many parts.
constexpr size_t maxNarrowJoin = 8;

/// A *wide join* has more parts than that, and only copies them. A kernel
/// unrolls it along its axis, so that each copy has one branch. That axis and
/// the later ones together have at most this many elements.
constexpr int64_t maxJoinWidth = 256;

/// Returns the axis of the join, if the map is a wide join.
std::optional<int64_t> wideJoinAxis(dag::MapOp map);

/// Returns the element at the indices of `scalars` of the concatenation of
/// `parts`, which have one dtype and are not empty.
InstrId concatenation(MapBuilder &scalars, llvm::ArrayRef<mlir::Value> parts,
                      int64_t axis);

} // namespace dagplan::fusion
