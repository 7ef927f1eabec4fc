#pragma once

#include "dagplan/Solvers/Placement/Evaluate.h"

#include <variant>

namespace dagplan::placement {

/// A rule that gives the elements of a tensor their positions in a grid.
class Mapping {
public:
  /// Writes the grid coordinates of the element at `index`.
  using Callback =
      std::function<void(Extents index, Extents shape, Extents grid,
                         std::span<int64_t> coordinates)>;

  /// For the partition's own shape and grid only.
  explicit Mapping(const Partition &partition) : rule(partition) {}
  /// It is asked about every element.
  explicit Mapping(Callback callback);
  /// One block of a dimension for each position of a grid of one axis.
  static Mapping blocked(int64_t dimension);
  /// Each index modulo its grid extent, where the last dimension goes with the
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
