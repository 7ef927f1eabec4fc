// The problem of placing a whole step on several devices, and the form of its
// solution: a spec for each tensor, and a device for each tile of each task.

#pragma once

#include "dagplan/Format/Placement/Evaluate.h"

namespace dagplan::placement {

using format::Placement;
using format::TileShare;

struct Tensor {
  /// The shape is as it lies in memory. It may be empty, or have no dimensions.
  std::vector<int64_t> shape;
  int64_t itemBytes = 1;
  /// The user's spec, over the problem's grid. A tensor below a page ignores
  /// it.
  std::optional<Spec> asked;

  int64_t bytes() const;
};

/// An array with a `tile` lies in memory as a grid of tiles, and then the tile.
Tensor storedTensor(Extents shape, Extents tile, int64_t itemBytes);

/// An access in which a task goes once through each slab of a tensor, in step
/// with its rows.
struct Traversal {
  size_t tensor;
  /// A slab spans the axis that follows the rows, and all faster axes.
  int64_t slabBytes;
};

/// Any access that is no Traversal. A device's part of it counts only up to the
/// size of the tensor, since its cache serves the rest.
struct Gather {
  struct Sample {
    int64_t tile, byte;
  };

  size_t tensor;
  /// The bytes that all tiles access together.
  int64_t bytes;
  /// The samples are equally likely. With none, any row may touch any byte.
  std::vector<Sample> samples;
};

/// A task has independent tiles, and tile t has the rows from `t * tileRows`
/// on.
struct Task {
  int64_t rows = 1, tileRows = 1, flops = 0;
  /// An external task must run on device 0.
  bool isExternal = false;
  std::vector<Traversal> traversals;
  std::vector<Gather> gathers;

  int64_t tiles() const { return (rows - 1) / tileRows + 1; }
};

struct Problem {
  std::vector<int64_t> grid;
  int64_t pageBytes = defaultPageBytes;
  std::vector<Tensor> tensors;
  std::vector<Task> tasks;
};

struct Solution {
  struct Assignment {
    std::vector<TileShare> shares;
    int64_t remoteBytes = 0;
  };

  /// Each tensor has a placement, as if it started on a page.
  std::vector<Placement> placements;
  /// Each task has an assignment.
  std::vector<Assignment> assignments;
};

} // namespace dagplan::placement
