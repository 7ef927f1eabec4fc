// Works from the last stage of a wavefront to the first, to find how far ahead
// and how wide each must run, and then sizes the tiles to the cache.

#include "Wavefront.h"

#include "DenseNests.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Grids.h"
#include "dagplan/Compiler/Transforms/Fusion/LargeProducts.h"

#include <bit>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Returns the map that a group yields as `array`, or else `array`.
Value yieldedMap(Value array) {
  auto group = array.getDefiningOp<dag::GroupOp>();
  return group ? group.getBody()->getTerminator()->getOperand(
                     cast<OpResult>(array).getResultNumber())
               : array;
}

int64_t totalBytes(Value array) {
  return dag::sizeOf(array) * itemSize(dag::dtypeOf(array));
}

int64_t extentOf(GridCut cut, ArrayRef<int64_t> shape) {
  return shape[*axisOf(cut, shape)];
}

void findReads(GridStage &grid) {
  grid.hasVaryingBounds =
      Reads(grid.body.expr, grid.body.operands, grid.stage.shape())
          .boundLoops != 0;
  for (GridCut cut : {Planes, Strips}) {
    bool isCut = grid.canCut(cut);
    if (isCut)
      for (auto [id, shift] : findShifts(grid.body, grid.stage.shape(), cut))
        grid.reads[yieldedMap(grid.body.operands[grid.body.expr[id].imm])][cut]
            .include(shift);
    for (auto &[array, shifts] : grid.reads) {
      shifts[cut].isNear &= isCut;
      // A read whose value is never used still needs a place to load from.
      if (shifts[cut].isEmpty())
        shifts[cut].lo = shifts[cut].hi = 0;
    }
  }
}

void estimateWork(GridStage &grid, const Machine &machine) {
  const Expr &expr = grid.body.expr;
  scalar::Scopes scopes(expr);
  // The arithmetic of indices mostly leaves the inner loop.
  for (auto [id, instr] : llvm::enumerate(expr.instrs))
    if (instr.type != DType::Int64 && instr.type != DType::Bool)
      grid.work += scopes.tripsOf(id) * double(scalar::costOf(instr));
  grid.work *= double(llvm::product_of(grid.stage.shape()));
  Reads reads(expr, grid.body.operands, grid.stage.shape());
  if (leavesVectorsToReductions(reads, grid.tiling))
    return;
  auto lanes = double(lanesPerVector(machine, expr));
  grid.scalarWork = grid.work * 2 * lanes;
  if (llvm::all_of(grid.stage.maps,
                   [](dag::MapOp map) { return Reads(map).isShapeless; }))
    grid.idleLanes = grid.work * lanes / double(grid.tiling.length);
}

class WavefrontPlanner {
public:
  WavefrontPlanner(const GridStages &stages, const Machine &machine)
      : machine(machine) {
    llvm::SmallPtrSet<Operation *, 16> groups;
    for (const auto &grid : stages) {
      groups.insert(dag::groupOf(grid->stage.maps[0]));
      for (Value result : grid->stage.results)
        producers[result] = wavefront.members.size();
      wavefront.members.push_back({grid});
    }
    for (Value result : producers.keys())
      if (isMaterialized(result.getDefiningOp()) ||
          llvm::any_of(dag::usesByNodes(result), [&](OpOperand *use) {
            return !groups.contains(use->getOwner()->getParentOp());
          }))
        wavefront.stored.insert(result);
  }

  std::optional<Wavefront> run() && {
    if (!findReaches(Planes))
      return std::nullopt;
    findPlanesInUse();
    if (!cutIntoTiles() || !cutIntoStrips())
      return std::nullopt;
    estimateCosts();
    return std::move(wavefront);
  }

private:
  using Member = Wavefront::Member;

  /// Returns false if the stages cannot be cut along this axis.
  bool findReaches(GridCut cut) {
    for (Member &member : llvm::reverse(wavefront.members)) {
      const GridStage &grid = *member.grid;
      if (!grid.canCut(cut))
        return false;
      int64_t extent = extentOf(cut, grid.stage.shape());
      Wavefront::Reach &own = member.reach[cut];
      // Only the strips themselves cover a stored result, whereas the planes go
      // on until every stage is complete.
      if (own.distance.isEmpty() || (cut == Strips && storesResults(grid)))
        own.distance.include({0, 0});
      own.indices = own.wraps ? Interval{std::min<int64_t>(own.indices.lo, 0),
                                         std::max(own.indices.hi, extent)}
                              : Interval{0, extent};
      for (const auto &[array, shifts] : grid.reads) {
        if (!producers.contains(array))
          continue;
        const Shift &shift = shifts[cut];
        // A read whose value is discarded may find anything in the ring. An
        // integer could then be an index that is out of range, and any number
        // could be the bound of a loop that never ends.
        if (!shift.isNear || grid.hasVaryingBounds ||
            (isInteger(dag::dtypeOf(array)) && !readsOwnElement(grid, array)) ||
            (own.wraps && extentOf(cut, dag::shapeOf(array)) != extent))
          return false;
        auto &other = wavefront.members[producers.lookup(array)].reach[cut];
        other.wraps |= own.wraps || shift.wraps;
        other.indices = {std::min(other.indices.lo, own.indices.lo + shift.lo),
                         std::max(other.indices.hi, own.indices.hi + shift.hi)};
        other.distance.include(
            {own.distance.lo + shift.lo, own.distance.hi + shift.hi});
      }
    }
    return true;
  }

  bool storesResults(const GridStage &grid) const {
    return llvm::any_of(grid.stage.results, [&](Value result) {
      return wavefront.stored.contains(result);
    });
  }

  static bool readsOwnElement(const GridStage &grid, Value array) {
    Reads reads(grid.body.expr, grid.body.operands, grid.stage.shape());
    return llvm::all_of(reads.all, [&](const Read &read) {
      return yieldedMap(read.array) != array || read.isElementwise;
    });
  }

  /// A stage computes the plane that is furthest ahead of those that its
  /// readers need, since earlier tiles have computed the others.
  static int64_t leadOf(const Member &member) {
    return member.reach[Planes].distance.hi;
  }

  void findPlanesInUse() {
    for (const Member &member : wavefront.members) {
      int64_t lead = leadOf(member);
      for (const auto &[array, shifts] : member.grid->reads)
        if (const Shift &shift = shifts[Planes]; shift.isNear)
          inUse[array].include({lead + shift.lo, lead + shift.hi});
      for (Value result : member.grid->stage.results)
        inUse[result].include({lead, lead});
    }
  }

  int64_t planesInUse(Value array) const {
    Shift planes = inUse.lookup(array);
    return planes.hi - planes.lo + wavefront.planesPerTile;
  }

  /// Returns false if the planes are too small or too few to be worth it.
  bool cutIntoTiles() {
    // A tile of this many elements repays the calls of its kernels.
    constexpr int64_t minTileElements = 1024;
    int64_t plane = 0;
    for (auto [array, planes] : inUse) {
      plane = std::max(plane, dag::sizeOf(array) /
                                  extentOf(Planes, dag::shapeOf(array)));
      wavefront.bytes += double(totalBytes(array));
      wavefront.revisitsPlanes |= planes.hi > planes.lo;
    }
    // Stages without lines in their planes run scalar, which pays only beside
    // others that have vectors.
    if (plane < minPlaneElements ||
        llvm::none_of(
            wavefront.members,
            [](const Member &member) {
              return member.grid->hasLinesWithin(Planes) ||
                     member.grid->scalarWork == 0;
            }))
      return false;
    int64_t count = wavefront.planesPerTile =
        llvm::divideCeilSigned(minTileElements, plane);

    Interval front{INT64_MAX, INT64_MIN};
    int64_t longestWarmUp = 0;
    for (const Member &member : llvm::reverse(wavefront.members)) {
      Interval own = member.reach[Planes].indices;
      front = {std::min(front.lo, own.lo - leadOf(member)),
               std::max(front.hi, own.hi - leadOf(member))};
      longestWarmUp = std::max(longestWarmUp, member.warmUp);
      for (const auto &[array, shifts] : member.grid->reads) {
        if (!producers.contains(array))
          continue;
        Member &producer = wavefront.members[producers.lookup(array)];
        int64_t age = leadOf(producer) - leadOf(member) - shifts[Planes].lo;
        assert(age >= 0 && "a stage runs ahead of its readers");
        producer.warmUp =
            std::max(producer.warmUp,
                     member.warmUp + llvm::divideCeilSigned(age, count));
        // The address in a ring of one plane is constant, so a load from it may
        // be hoisted out of a loop without trips, and find a wild index.
        wavefront.rings[array] = std::max<int64_t>(
            planesInUse(array), isInteger(dag::dtypeOf(array)) ? 2 : 1);
      }
    }
    wavefront.firstPlane = front.lo;
    wavefront.tilesPerStrip = llvm::divideCeilSigned(front.size(), count);
    // Each thread repeats the warm-up, so it must be a small part of the whole.
    constexpr int64_t minTilesPerWarmUp = 8;
    return minTilesPerWarmUp * longestWarmUp <= wavefront.tilesPerStrip;
  }

  /// A stage over the grid's surface runs scalar in strips, which is cheap only
  /// if it is a small part of the work.
  bool staysVectorisedInStrips() const {
    double work = 0, scalarWork = 0;
    for (const Member &member : wavefront.members) {
      work += member.grid->work;
      if (!member.grid->hasLinesWithin(Strips))
        scalarWork += member.grid->scalarWork;
    }
    return 4 * scalarWork <= work;
  }

  /// Returns false if the planes in use are far too large for the cache, even
  /// in strips.
  bool cutIntoStrips() {
    constexpr double maxExcess = 4;
    double bytes = 0, largestPlane = 0;
    for (Value array : inUse.keys()) {
      double plane = double(totalBytes(array)) /
                     double(extentOf(Planes, dag::shapeOf(array)));
      bytes += double(planesInUse(array)) * plane;
      largestPlane = std::max(largestPlane, plane);
    }
    double excess = bytes / double(machine.caches.planeBytes);
    if (excess > 1 && staysVectorisedInStrips() && findReaches(Strips)) {
      int64_t extent = 0;
      for (const Member &member : wavefront.members) {
        wavefront.margin.include(member.reach[Strips].distance);
        extent = std::max(extent, extentOf(Strips, member.grid->stage.shape()));
      }
      // Narrower strips would mostly repeat their neighbours' work, or be too
      // short in memory for prefetches to get ahead.
      constexpr double minRunBytes = 32 << 10;
      int64_t margins = wavefront.margin.hi - wavefront.margin.lo;
      double share = std::clamp(minRunBytes / largestPlane, 1 / excess,
                                (maxExcess - 1) / excess);
      auto width = std::max<int64_t>(
          {int64_t(double(extent) * std::min(share, 1.0)), 2 * margins, 8});
      wavefront.strips = llvm::divideCeilSigned(extent, width);
      wavefront.stripWidth = llvm::divideCeilSigned(extent, wavefront.strips);
      excess /= double(wavefront.strips);
    }
    return excess <= maxExcess;
  }

  void estimateCosts() {
    auto repeats = [&](const Member &member) {
      Shift distance = member.reach[Strips].distance;
      return wavefront.strips == 1 ? 0
                                   : double(distance.hi - distance.lo) /
                                         double(wavefront.stripWidth);
    };
    llvm::MapVector<Value, double> passes;
    for (const Member &member : wavefront.members) {
      const GridStage &grid = *member.grid;
      wavefront.extraWork +=
          (wavefront.cutsLinesOf(grid) ? grid.scalarWork : grid.idleLanes) +
          grid.work * repeats(member);
      for (const auto &[array, shifts] : member.grid->reads)
        if (shifts[Planes].isNear && !producers.contains(array))
          passes[array] = std::max(passes.lookup(array), 1 + repeats(member));
    }
    auto doubles = [](Value array) { return double(totalBytes(array)) / 8; };
    for (auto [array, count] : passes)
      wavefront.traffic += machine.costs.read * count * doubles(array);
    for (Value result : producers.keys())
      wavefront.traffic += doubles(result) * (wavefront.stored.contains(result)
                                                  ? machine.costs.write
                                                  : machine.costs.tileStore);
  }

  const Machine &machine;
  Wavefront wavefront;
  /// The position of the member that computes each result.
  llvm::MapVector<Value, size_t> producers;
  /// The planes of each array that a tile touches, counted from its own first.
  llvm::MapVector<Value, Shift> inUse;
};

} // namespace

GridStages describeGrid(dag::GroupOp group, const Machine &machine) {
  auto maps = llvm::to_vector(group.getOps<dag::MapOp>());
  std::optional<int64_t> axis = axisOf(Planes, dag::shapeOf(maps[0]));
  if (!axis || dag::rowAxisMark.of(maps[0]) || dag::sizeOf(maps[0]) == 0 ||
      matchLargeProduct(maps[0], machine))
    return {};
  DenseTiling tiling(maps, machine, /*mayBeFlat=*/false);
  if (tiling.axis < *axis || tiling.across)
    return {};
  tiling.segments = {int64_t(std::bit_ceil(uint64_t(tiling.length))), 1};
  GridStages stages;
  for (Stage &stage : cutDenseGroup(maps, tiling, machine)) {
    MapBuilder merged(stage.shape());
    MapBody body = stage.merge(merged);
    GridStage grid{std::move(stage), tiling, std::move(body)};
    for (Value array : grid.body.operands)
      grid.reads.try_emplace(yieldedMap(array));
    findReads(grid);
    estimateWork(grid, machine);
    stages.push_back(std::make_shared<GridStage>(std::move(grid)));
  }
  return stages;
}

std::optional<Wavefront> planWavefront(const GridStages &stages,
                                       const Machine &machine) {
  if (stages.empty())
    return std::nullopt;
  return WavefrontPlanner(stages, machine).run();
}

std::optional<Wavefront> planWavefront(ArrayRef<dag::GroupOp> groups,
                                       const Machine &machine) {
  GridStages stages;
  for (dag::GroupOp group : groups) {
    GridStages own = describeGrid(group, machine);
    if (own.empty())
      return std::nullopt;
    llvm::append_range(stages, own);
  }
  return planWavefront(stages, machine);
}

} // namespace dagplan::conversion
