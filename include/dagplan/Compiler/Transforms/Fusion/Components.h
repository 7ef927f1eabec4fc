// Recognizes the short last axes of an array, such as those of a field of
// vectors or of small matrices.

#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <optional>

namespace dagplan::fusion {

/// The most components that each point of a field may have.
constexpr int64_t maxComponents = 16;

/// If the last axes are too short to fill a vector and have few elements in
/// all, returns the longer axis before them.
inline std::optional<int64_t>
axisBeforeComponents(llvm::ArrayRef<int64_t> shape) {
  constexpr int64_t minLength = 8;
  int64_t components = 1;
  for (int64_t axis = std::ssize(shape); axis-- > 0;) {
    if (shape[axis] >= minLength)
      return components > 1 ? std::optional(axis) : std::nullopt;
    components *= shape[axis];
    if (components > maxComponents)
      break;
  }
  return std::nullopt;
}

} // namespace dagplan::fusion
