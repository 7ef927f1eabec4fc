#pragma once

#include "dagplan/Solvers/Placement/Evaluate.h"

/// The placement of a whole step: a spec for each tensor, and a device for each
/// tile of each task.
namespace dagplan::placement {

using format::Placement;
using format::TileShare;

struct Tensor {
  /// As it lies in memory. It may be empty, or have no dimensions.
  std::vector<int64_t> shape;
  int64_t itemBytes = 1;
  /// Over the problem's grid. It holds unless the tensor is below a page.
  std::optional<Spec> asked;

  int64_t bytes() const;
};

/// An array with a `tile` lies in memory as a grid of tiles, and then the tile.
Tensor storedTensor(Extents shape, Extents tile, int64_t itemBytes);

/// A task goes once through each slab of a tensor, in proportion to its rows.
struct Sweep {
  size_t tensor;
  /// The bytes of the axis that follows the rows and of all faster axes.
  int64_t slabBytes;
};

/// Any other reads or writes. A device's part of them counts up to the size of
/// the tensor, since its cache serves the rest.
struct Gather {
  struct Sample {
    int64_t tile, byte;
  };

  size_t tensor;
  /// Over all tiles.
  int64_t bytes;
  /// Equally likely. With none, each row is as likely to touch any byte.
  std::vector<Sample> samples;
};

/// Independent tiles, of which tile t computes the rows from `t * tileRows`.
struct Task {
  int64_t rows = 1, tileRows = 1, flops = 0;
  /// It must run on device 0.
  bool isExternal = false;
  std::vector<Sweep> sweeps;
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

  /// For each tensor, as if it started on a page.
  std::vector<Placement> placements;
  /// For each task.
  std::vector<Assignment> assignments;
};

/// Equal problems give equal solutions. Takes time linear in the accesses.
Solution solve(const Problem &problem);

/// Throws an Error for the first fault. Shares no logic with `solve`.
void check(const Problem &problem, const Solution &solution);

/// The parts of `check` that a plan's verifier repeats. The tensor starts
/// `lead` bytes into its first page.
void checkPlacement(const Placement &placement, const Tensor &tensor,
                    Extents grid, int64_t pageBytes, int64_t lead = 0);
void checkPageBytes(int64_t pageBytes);
void checkRuns(std::span<const PageRun> runs, int64_t pages, int64_t devices);
void checkShares(std::span<const TileShare> shares, int64_t tiles,
                 int64_t devices);

} // namespace dagplan::placement
