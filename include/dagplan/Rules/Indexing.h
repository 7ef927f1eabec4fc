// NumPy's rules for indexing an array with integers, slices and integer arrays.

#pragma once

#include "dagplan/Rules/Shapes.h"

#include <optional>
#include <variant>

namespace dagplan::rules {

/// The `count` positions `start`, `start + step` and so on.
struct Slice {
  int64_t start, count, step;
};

/// An index array, given by its position among the operands. Operand 0 is the
/// indexed array, so it is never a valid index array.
struct IndexArray {
  size_t operand;
};

/// The index of one axis in normal form, in which no position is negative.
using IndexEntry = std::variant<int64_t, Slice, IndexArray>;
using IndexEntries = std::span<const IndexEntry>;

/// Resolves `start:stop:step` on an axis as Python does. Slices that select the
/// same positions give equal results.
Slice normaliseSlice(std::optional<int64_t> start, std::optional<int64_t> stop,
                     std::optional<int64_t> step, int64_t extent);

/// Counts a negative position from the end. One that is out of range stays as
/// it is, so that `inferIndex` can report it as the user wrote it.
int64_t normalisePosition(int64_t position, int64_t extent);

/// The axes of the result are those of the slices, in order, with `shape`
/// inserted at `position`.
struct AdvancedAxes {
  int64_t position = 0;
  /// The shapes of the index arrays, broadcast together.
  Shape shape;
};

/// Each entry must be valid. Throws if the index arrays do not broadcast.
AdvancedAxes advancedAxes(TypeRefs operands, IndexEntries index);

ArrayType inferIndex(TypeRefs operands, IndexEntries index);

/// Gives the type of `input` after `input[index] = value`. The index may hold
/// only integers and slices.
ArrayType inferAssign(TypeRef input, TypeRef value, IndexEntries index);

} // namespace dagplan::rules
