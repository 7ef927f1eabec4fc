// The placements and shares from which the placement solver chooses.

#pragma once

#include "dagplan/Format/Placement/Problem.h"

#include <map>

namespace dagplan::placement {

using Shares = std::vector<TileShare>;

/// One way to place tensors of one shape and item size.
struct Candidate {
  Placement placement;
  /// The spec is empty if the tensor has one owner.
  Spec spec;
  int64_t bytes = 0;
  /// The quality is the accuracy divided by the imbalance.
  double quality = 0;
  /// The tensor's bytes on each device.
  std::vector<int64_t> held;
};

/// Evaluates each placement once, and owns it.
class Candidates {
public:
  Candidates(Extents grid, int64_t pageBytes)
      : grid(grid), devices(countPositions(grid)), pageBytes(pageBytes) {}

  const Candidate *asked(const Tensor &tensor);
  const Candidate *onOneDevice(const Tensor &tensor, int64_t device);
  /// Uses the spec and grid of another tensor of the same shape.
  const Candidate *like(const Tensor &tensor, const Candidate &other);
  /// Returns the promising splits of one dimension over all devices.
  std::vector<const Candidate *> splits(const Tensor &tensor, bool isGathered);
  /// Splits the slabs into blocks of about `stretchBytes`, or returns null.
  const Candidate *blockCyclic(const Tensor &tensor, int64_t slabBytes,
                               int64_t stretchBytes);

  /// Whether a spec can give the tensor more than one owner.
  bool canSplit(const Tensor &tensor) const {
    return tensor.bytes() > pageBytes && tensor.shape.size() <= maxRank;
  }

  /// Gives each device the same number of tiles.
  Shares evenShares(const Task &task) const;
  /// These put each tile on the owner of the elements, or pages, that it
  /// traverses in the first slab. They return nothing if that takes too many
  /// shares.
  static Shares sharesByElements(const Task &task, const Traversal &traversal,
                                 const Tensor &tensor, const Candidate &placed);
  Shares sharesByPages(const Task &task, const Traversal &traversal,
                       const Candidate &placed) const;

private:
  const Candidate *evaluated(const Tensor &tensor, Extents over,
                             const Spec &spec);
  /// Returns null if the stretches would be too many or too short.
  const Candidate *split(const Tensor &tensor, size_t dimension, int64_t block);

  Extents grid;
  int64_t devices, pageBytes;
  /// These caches are keyed by shape, item size, grid and spec, and by size and
  /// owner.
  std::map<std::tuple<std::vector<int64_t>, int64_t, size_t, std::string>,
           Candidate>
      bySpec;
  std::map<std::pair<int64_t, int64_t>, Candidate> byOwner;
};

Shares allOn(const Task &task, int64_t device);

} // namespace dagplan::placement
