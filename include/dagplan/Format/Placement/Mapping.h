// A rule that gives the elements of tensors their positions in a grid. Unlike a
// partition, it need not be tied to one shape.

#pragma once

#include "dagplan/Format/Placement/Evaluate.h"

#include <variant>

namespace dagplan::placement {

class Mapping {
public:
  /// Writes the grid coordinates of the element at `index`.
  using Callback =
      std::function<void(Extents index, Extents shape, Extents grid,
                         std::span<int64_t> coordinates)>;

  /// This mapping serves only the partition's own shape and grid.
  explicit Mapping(const Partition &partition) : rule(partition) {}
  /// The callback is asked about every element.
  explicit Mapping(Callback callback);
  /// Gives each position of a grid of one axis one block of `dimension`.
  static Mapping blocked(int64_t dimension);
  /// Takes each index modulo its grid extent. The last dimension goes with the
  /// last axis.
  static Mapping cyclic();

  /// Throws an Error unless it can serve this grid.
  void checkGrid(Extents grid) const;
  Evaluation evaluate(Extents shape, Extents grid, int64_t itemBytes,
                      int64_t pageBytes) const;

private:
  struct Blocked {
    int64_t dimension;
  };
  struct Cyclic {};
  using Rule = std::variant<Cyclic, Blocked, Partition, Callback>;

  Mapping() = default;
  Partition partitionFor(Extents shape, Extents grid) const;

  Rule rule;
};

} // namespace dagplan::placement
