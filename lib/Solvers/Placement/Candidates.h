#pragma once

#include "dagplan/Format/Placement/Problem.h"

#include <map>

namespace dagplan::placement {

using Shares = std::vector<TileShare>;

/// One way to place tensors of one shape and item size.
struct Candidate {
  Placement placement;
  /// Empty for one owner.
  Spec spec;
  int64_t bytes = 0;
  /// Accuracy over imbalance.
  double merit = 0;
  /// The payload on each device.
  std::vector<int64_t> held;
};

/// Evaluates each placement once, and owns it.
class Candidates {
public:
  Candidates(Extents grid, int64_t pageBytes)
      : grid(grid), devices(countPositions(grid)), pageBytes(pageBytes) {}

  const Candidate *asked(const Tensor &tensor);
  const Candidate *onOneDevice(const Tensor &tensor, int64_t device);
  /// With the spec and grid of another tensor of its shape.
  const Candidate *like(const Tensor &tensor, const Candidate &other);
  /// The splits of one dimension over all devices that are worth a try.
  std::vector<const Candidate *> splits(const Tensor &tensor, bool isGathered);
  /// Deals out the slabs in stretches of about `stretchBytes`, if it can.
  const Candidate *dealt(const Tensor &tensor, int64_t slabBytes,
                         int64_t stretchBytes);

  /// Whether a spec can give it more than one owner.
  bool canSplit(const Tensor &tensor) const {
    return tensor.bytes() > pageBytes && tensor.shape.size() <= maxRank;
  }

  /// The same number of tiles for each device.
  Shares evenShares(const Task &task) const;
  /// Each tile on the owner of the elements, or pages, that it sweeps in the
  /// first slab. Empty if that takes too many shares.
  static Shares sharesByElements(const Task &task, const Sweep &sweep,
                                 const Tensor &tensor, const Candidate &placed);
  Shares sharesByPages(const Task &task, const Sweep &sweep,
                       const Candidate &placed) const;

private:
  const Candidate *evaluated(const Tensor &tensor, Extents over,
                             const Spec &spec);
  /// Null if it would cut the tensor into too many or too short stretches.
  const Candidate *split(const Tensor &tensor, size_t dimension, int64_t block);

  Extents grid;
  int64_t devices, pageBytes;
  /// By shape, item size, grid and spec; and by size and owner.
  std::map<std::tuple<std::vector<int64_t>, int64_t, size_t, std::string>,
           Candidate>
      bySpec;
  std::map<std::pair<int64_t, int64_t>, Candidate> byOwner;
};

Shares allOn(const Task &task, int64_t device);

} // namespace dagplan::placement
