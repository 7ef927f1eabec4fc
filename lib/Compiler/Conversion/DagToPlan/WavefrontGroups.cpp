// Lowers a wavefront to one group of the plan, whose kernels pass their results
// on in rings of planes.

#include "CpuGroups.h"
#include "DenseNests.h"
#include "GroupNotes.h"
#include "dagplan/Format/Plan.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// The part of an array that is in the tile scratch. It has the array's axes,
/// of which those that are cut are shorter.
struct Ring {
  Value buffer;
  Shape shape;
  /// The offset of the first element, which aligns the vectors that write it.
  int64_t start = 0;
};

using Rings = DenseMap<Value, Ring>;

/// Builds the kernel of one stage.
class WavefrontKernel {
public:
  WavefrontKernel(const Wavefront &wavefront, const Wavefront::Member &member,
                  const Rings &rings, Buffers &buffers)
      : wavefront(wavefront), member(member), grid(*member.grid),
        shape(grid.stage.shape()), rings(rings), buffers(buffers) {
    kernel.streamFrom(4 * buffers.machine.caches.level2Bytes);
    if (wavefront.strips > 1)
      cuts.push_back(Strips);
  }

  void addNest(const Span &span) {
    openLoops(span);
    std::array<DenseMap<InstrId, Shift>, 2> shifts;
    if (llvm::any_of(span.body.operands,
                     [&](Value array) { return rings.contains(array); }))
      for (GridCut cut : cuts)
        shifts[cut] = findShifts(span.body, shape, cut);
    auto load = [&](const Read &read, ArrayRef<InstrId> at, int64_t) {
      if (!rings.contains(read.array))
        return kernel.read(buffers.dense(read.array),
                           nest.flatten(at, dag::shapeOf(read.array)));
      std::array<InstrId, 2> distances{};
      for (GridCut cut : cuts)
        distances[cut] =
            distanceOf(read.array, at, cut, shifts[cut].lookup(read.id));
      return kernel.read(rings.at(read.array).buffer,
                         offsetInRing(read.array, Indices(at), distances));
    };
    auto values = computeSpan(kernel, grid.stage, grid.tiling, span, indices,
                              buffers.machine, load);
    for (auto [k, result] : llvm::enumerate(grid.stage.results))
      store(span, result, llvm::map_to_vector(values, [&](const auto &all) {
              return all[k];
            }));
    closeSpan(kernel, span);
  }

  void createLaunch(OpBuilder &builder) {
    plan::LaunchOp launch =
        kernel.createLaunch(builder, grid.stage.results.back().getLoc());
    if (member.warmUp > 0)
      launch.setWarmUp(member.warmUp);
    noteWork(launch, grid.stage.maps, buffers.machine);
  }

private:
  /// Returns a parameter with this value. Stages that differ only in their
  /// place in the wavefront then share a kernel, and the nests share
  /// parameters.
  InstrId parameter(int64_t value) {
    if (nextParameter == parameters.size())
      parameters.push_back(kernel.addOffset(value));
    return kernel.offset(parameters[nextParameter++]);
  }

  void openLoops(const Span &span) {
    nextParameter = 0;
    indices.assign(shape.size(), nest.integer(0));
    for (int64_t axis = 0; axis <= grid.tiling.axis; ++axis) {
      InstrId extent = nest.integer(shape[axis]);
      if (axis == axisOf(Planes, shape))
        indices[axis] = loopOverPlanes();
      else if (axis == axisOf(Strips, shape) && wavefront.strips > 1)
        indices[axis] = loopAcrossStrip();
      else if (axis == grid.tiling.axis)
        indices[axis] =
            loopAlongLine(kernel, grid.tiling, nest.integer(0), extent, span);
      else
        indices[axis] = kernel.loop(extent, shape[axis]);
    }
  }

  InstrId loopOverPlanes() {
    int64_t count = wavefront.planesPerTile;
    InstrId tile = kernel.tile();
    if (wavefront.strips > 1)
      tile = nest.binaryWith(Opcode::Mod, tile, wavefront.tilesPerStrip);
    InstrId lo = nest.scaleAdd(
        tile, count,
        parameter(wavefront.firstPlane + member.reach[Planes].distance.hi));
    return loopWithin(Planes, lo, nest.binaryWith(Opcode::Add, lo, count),
                      count);
  }

  InstrId loopAcrossStrip() {
    int64_t width = wavefront.stripWidth;
    InstrId strip = nest.binaryWith(Opcode::FloorDiv, kernel.tile(),
                                    wavefront.tilesPerStrip);
    InstrId start = nest.binaryWith(Opcode::Mul, strip, width);
    Shift distance = member.reach[Strips].distance;
    InstrId lo = nest.add(start, parameter(distance.lo));
    InstrId hi = nest.add(start, parameter(width + distance.hi));
    InstrId index = loopWithin(
        Strips, lo, hi, width + wavefront.margin.hi - wavefront.margin.lo);
    positions[Strips] = nest.binaryWith(
        Opcode::Sub, nest.binary(Opcode::Sub, positions[Strips], start),
        wavefront.margin.lo);
    return index;
  }

  /// Opens a loop over the stage's indices in [lo, hi), and returns the index.
  InstrId loopWithin(GridCut cut, InstrId lo, InstrId hi, int64_t maxTrips) {
    const Wavefront::Reach &reach = member.reach[cut];
    auto bound = [&](int64_t value) {
      return reach.wraps ? parameter(value) : nest.integer(value);
    };
    lo = nest.binary(Opcode::Max, lo, bound(reach.indices.lo));
    hi = nest.binary(Opcode::Min, hi, bound(reach.indices.hi));
    // A counter that can only be 0 would fold away. The loads would then leave
    // their loop, and run on an unwritten ring when it has no trips.
    InstrId counter = kernel.loop(nest.binary(Opcode::Sub, hi, lo),
                                  std::max<int64_t>(maxTrips, 2));
    int64_t extent = shape[*axisOf(cut, shape)];
    // The clamp tells the simplifier how large the index can be.
    positions[cut] =
        nest.add(reach.wraps ? lo : nest.clamp(lo, extent), counter);
    return reach.wraps ? nest.binaryWith(Opcode::Mod, positions[cut], extent)
                       : positions[cut];
  }

  /// Returns the distance from the current element to the one at `at`. Where
  /// the value that is read there is discarded, it is any that stays in the
  /// ring.
  InstrId distanceOf(Value array, ArrayRef<InstrId> at, GridCut cut,
                     Shift own) {
    Shift all = grid.reads.lookup(array)[cut];
    if (own.isNear && own.lo >= own.hi)
      return nest.integer(std::clamp(own.lo, all.lo, all.hi));
    int64_t axis = *axisOf(cut, dag::shapeOf(array));
    InstrId beyondLeast = nest.binaryWith(
        Opcode::Sub,
        nest.binary(Opcode::Sub, at[axis], indices[*axisOf(cut, shape)]),
        all.lo);
    if (all.wraps)
      beyondLeast =
          nest.binaryWith(Opcode::Mod, beyondLeast, dag::shapeOf(array)[axis]);
    return nest.binaryWith(
        Opcode::Add, nest.clamp(beyondLeast, all.hi - all.lo + 1), all.lo);
  }

  InstrId offsetInRing(Value array, Indices at,
                       std::array<InstrId, 2> distances) {
    const Ring &ring = rings.at(array);
    for (GridCut cut : cuts) {
      int64_t axis = *axisOf(cut, dag::shapeOf(array));
      at[axis] = nest.add(positions[cut], distances[cut]);
      if (cut == Planes)
        at[axis] = nest.binaryWith(Opcode::Mod, at[axis], ring.shape[axis]);
    }
    return nest.binaryWith(Opcode::Add, nest.flatten(at, ring.shape),
                           ring.start);
  }

  /// Neighbouring strips may both store an element, with the same bits.
  void store(const Span &span, Value result, ArrayRef<InstrId> components) {
    auto at = [&](size_t component) {
      return withComponent(nest, grid.stage, grid.tiling, span, indices,
                           int64_t(component));
    };
    InstrId zero = nest.integer(0);
    if (rings.contains(result))
      for (auto [k, value] : llvm::enumerate(components))
        kernel.store(rings.at(result).buffer,
                     offsetInRing(result, at(k), {zero, zero}), value);
    if (wavefront.stored.contains(result) || !rings.contains(result))
      for (auto [k, value] : llvm::enumerate(components))
        kernel.store(buffers.dense(result), nest.flatten(at(k), shape), value);
  }

  const Wavefront &wavefront;
  const Wavefront::Member &member;
  const GridStage &grid;
  ArrayRef<int64_t> shape;
  const Rings &rings;
  Buffers &buffers;
  LoopKernelBuilder kernel;
  scalar::Simplifier &nest = kernel.nest();
  SmallVector<GridCut, 2> cuts{Planes};
  /// The numbers of the parameters, in the order in which each nest asks.
  SmallVector<int64_t> parameters;
  size_t nextParameter = 0;
  /// The current element, and its position along each cut. That goes on beyond
  /// the ends of an axis that wraps, and counts from a ring's edge in a strip.
  Indices indices;
  std::array<InstrId, 2> positions{};
};

Ring createRing(OpBuilder &builder, const Wavefront &wavefront, Value array,
                const GridStage &grid, const Span &main) {
  Ring ring{.shape = Shape(dag::shapeOf(array))};
  int64_t axis = *axisOf(Planes, ring.shape);
  ring.shape[axis] = wavefront.rings.at(array);
  if (wavefront.strips > 1)
    ring.shape[axis + 1] =
        wavefront.stripWidth + wavefront.margin.hi - wavefront.margin.lo;
  // A line takes a whole number of cache lines. That number is odd, so that
  // neighbouring lines do not compete for the same sets of the cache.
  int64_t perCacheLine = format::alignment / itemSize(dag::dtypeOf(array));
  if (int64_t &length = ring.shape[grid.tiling.axis];
      !wavefront.cutsLinesOf(grid) && grid.tiling.components == 1 &&
      length >= 2 * perCacheLine) {
    length = (llvm::divideCeilSigned(length, perCacheLine) | 1) * perCacheLine;
    ring.start = llvm::mod(-main.positions.lo, perCacheLine);
  }
  ring.buffer = plan::TileOp::create(
      builder, array.getLoc(),
      Buffers::typeFor(array, {ring.start + llvm::product_of(ring.shape)}));
  return ring;
}

} // namespace

void lowerWavefront(const Wavefront &wavefront, Buffers &buffers) {
  auto builder = OpBuilder::atBlockEnd(
      buffers
          .openGroup(wavefront.members[0].grid->stage.maps[0]->getLoc(),
                     wavefront.strips * wavefront.tilesPerStrip)
          .getBody());
  Rings rings;
  for (const Wavefront::Member &member : wavefront.members) {
    const GridStage &grid = *member.grid;
    SmallVector<Span, 2> spans{Span{{0, grid.tiling.length}, grid.body, 1}};
    if (!wavefront.cutsLinesOf(grid))
      spans = spansOf(grid.stage, grid.body, grid.tiling, buffers.machine);
    for (Value result : grid.stage.results)
      if (wavefront.rings.contains(result))
        rings[result] = createRing(builder, wavefront, result, grid, spans[0]);
    WavefrontKernel kernel(wavefront, member, rings, buffers);
    for (const Span &span : spans)
      kernel.addNest(span);
    kernel.createLaunch(builder);
  }
  buffers.closeGroup();
}

} // namespace dagplan::conversion
