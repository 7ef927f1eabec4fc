// Declares the schedule of a wavefront, which takes the stages of several dense
// groups through a grid together. Each tile computes a few planes of every
// stage, and a stage runs far enough ahead of its readers that they find the
// planes around their own. Those lie in a ring in the tile scratch.

#pragma once

#include "DenseTiling.h"
#include "Shifts.h"

namespace dagplan::conversion {

/// Whether both groups exist, and are marked as one wavefront.
inline bool inOneWavefront(dag::GroupOp a, dag::GroupOp b) {
  return a && b && dag::wavefrontMark.of(a) &&
         dag::wavefrontMark.of(a) == dag::wavefrontMark.of(b);
}

/// What is known of a stage before it has a place in a wavefront.
struct GridStage {
  Stage stage;
  DenseTiling tiling;
  fusion::MapBody body;
  /// The shifts at which it reads each array, for each cut.
  llvm::MapVector<mlir::Value, std::array<Shift, 2>> reads;
  /// Whether the bounds of a reduction differ from element to element.
  bool hasVaryingBounds = false;
  /// Its arithmetic, and how much is added to that if its vectors cannot run on
  /// from one line to the next, or if it has none.
  double work = 0, idleLanes = 0, scalarWork = 0;

  bool canCut(GridCut cut) const {
    std::optional<int64_t> axis = axisOf(cut, stage.shape());
    return axis && *axis <= tiling.axis;
  }
  /// Whether its lines run along a later axis than that of this cut.
  bool hasLinesWithin(GridCut cut) const {
    std::optional<int64_t> axis = axisOf(cut, stage.shape());
    return axis && *axis < tiling.axis;
  }
};

using GridStages = std::vector<std::shared_ptr<const GridStage>>;

/// Returns no stages unless the group is dense, and can be cut into planes.
GridStages describeGrid(dag::GroupOp group, const Machine &machine);

struct Wavefront {
  /// Where a stage is computed along the axis of one cut.
  struct Reach {
    /// The indices that it is computed at. If it `wraps`, they go beyond the
    /// ends of the axis, and stand for their remainders.
    Interval indices;
    bool wraps = false;
    /// The least and the greatest distance from an index of the tile to one of
    /// this stage that the tile's last stages depend on.
    Shift distance;
  };
  struct Member {
    std::shared_ptr<const GridStage> grid;
    std::array<Reach, 2> reach;
    /// How many tiles before a thread's first one it must be run for.
    int64_t warmUp = 0;
  };

  std::vector<Member> members;
  /// The number of planes in the ring of each result that a member reads.
  llvm::DenseMap<mlir::Value, int64_t> rings;
  /// The results that go to memory. They may have a ring too.
  llvm::DenseSet<mlir::Value> stored;

  /// The tiles go through the planes of one strip after another.
  int64_t firstPlane = 0, planesPerTile = 1, tilesPerStrip = 0;
  int64_t strips = 1, stripWidth = 0;
  /// Every ring has room for these distances on either side of a strip.
  Shift margin{0, 0};

  /// These estimate the time for moving arrays to and from memory, and for the
  /// arithmetic that separate groups would not do.
  double traffic = 0, extraWork = 0;
  /// The bytes of all the arrays that it goes through plane by plane.
  double bytes = 0;
  /// Whether it reads some array at several planes.
  bool revisitsPlanes = false;

  /// Whether the tiles cut the stage's lines, which are then computed one
  /// element at a time.
  bool cutsLinesOf(const GridStage &grid) const {
    return !grid.hasLinesWithin(strips > 1 ? Strips : Planes);
  }
};

/// Returns nothing if a stage reads an earlier one far from its own element, or
/// if the planes that are in use at once would be too large for the cache.
std::optional<Wavefront> planWavefront(const GridStages &stages,
                                       const Machine &machine);
std::optional<Wavefront> planWavefront(llvm::ArrayRef<dag::GroupOp> groups,
                                       const Machine &machine);

} // namespace dagplan::conversion
