// Lowers a group whose maps have one shape to CPU kernels that stream through
// its elements in the order of memory.

#include "CpuGroups.h"
#include "DenseNests.h"
#include "Footprints.h"
#include "GroupNotes.h"
#include "VectorReductions.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Where a nest is in its tile.
struct Place {
  InstrId line, lineInTile, position, positionInTile;
  /// The line's indices along the axes before its own.
  SmallVector<InstrId> outer;
};

/// Opens the loops over the tile's lines, and over `span` in each.
Place loopOverTile(LoopKernelBuilder &kernel, const DenseTiling &tiling,
                   const Span &span, ArrayRef<int64_t> outerShape) {
  scalar::Simplifier &nest = kernel.nest();
  auto [segmentLength, segments] = tiling.segments;
  InstrId tile = kernel.tile();
  InstrId block = tiling.lines > 1
                      ? nest.binaryWith(Opcode::FloorDiv, tile, segments)
                      : nest.integer(0);
  InstrId segment = tiling.lines > 1 || (segments == 1 && !tiling.isFlat)
                        ? nest.binaryWith(Opcode::Mod, tile, segments)
                        : tile;
  Place place{};
  // This returns the line's number within its run.
  auto loopOverLines = [&](InstrId blockOfRun) {
    InstrId first =
        nest.binaryWith(Opcode::Mul, blockOfRun, tiling.linesPerTile);
    InstrId left =
        nest.binary(Opcode::Sub, nest.integer(tiling.linesPerRun), first);
    place.lineInTile = kernel.loop(
        tiling.linesPerTile == 1
            ? nest.integer(1)
            : nest.binaryWith(Opcode::Min, left, tiling.linesPerTile),
        tiling.linesPerTile);
    return nest.add(first, place.lineInTile);
  };
  if (!tiling.across) {
    place.line = loopOverLines(block);
    place.outer = nest.unflatten(place.line, outerShape);
  }
  auto size = [&](int64_t value) {
    return tiling.isFlat ? kernel.size(value) : nest.integer(value);
  };
  InstrId lo = nest.binaryWith(Opcode::Mul, segment, segmentLength);
  InstrId isInner = nest.binary(Opcode::Lt, segment, size(segments - 1));
  InstrId next = nest.binaryWith(Opcode::Add, lo, segmentLength);
  InstrId hi = nest.select(isInner, next, size(tiling.length));
  place.position = loopAlongLine(kernel, tiling, lo, hi, span);
  place.positionInTile = nest.binary(Opcode::Sub, place.position, lo);
  if (tiling.across) {
    Shape blocks(outerShape);
    blocks.erase(blocks.begin() + *tiling.across);
    blocks.push_back(
        llvm::divideCeilSigned(tiling.linesPerRun, tiling.linesPerTile));
    place.outer = nest.unflatten(block, blocks);
    InstrId index = loopOverLines(place.outer.pop_back_val());
    place.outer.insert(place.outer.begin() + *tiling.across, index);
    place.line = nest.flatten(place.outer, outerShape);
  }
  return place;
}

class DenseGroupLowering {
public:
  DenseGroupLowering(ArrayRef<dag::MapOp> maps, const DenseTiling &tiling,
                     Buffers &buffers, const Machine &machine)
      : buffers(buffers), machine(machine), tiling(tiling),
        source(dag::groupOf(maps[0])),
        builder(OpBuilder::atBlockEnd(
            buffers.openGroup(maps[0]->getLoc(), tiling.tiles()).getBody())) {}

  void lower(const Stage &stage) {
    for (Value result : stage.results)
      if (!isMaterialized(result.getDefiningOp()) &&
          llvm::all_of(result.getUsers(), [&](Operation *user) {
            return dag::groupOf(user) == source;
          }))
        tiles[result] = plan::TileOp::create(
            builder, result.getLoc(),
            Buffers::typeFor(result,
                             {tiling.linesPerTile,
                              tiling.longestSegment() * tiling.components}));

    MapBuilder merged(stage.shape());
    MapBody body = joinReductions(stage.merge(merged), stage.shape());
    LoopKernelBuilder kernel;
    if (!tiling.across)
      kernel.streamFrom(4 * machine.caches.level2Bytes);
    if (tiling.isFlat)
      bypassCaches(kernel, stage, body);
    if (llvm::all_of(stage.maps,
                     [](dag::MapOp map) { return Reads(map).isShapeless; })) {
      DenseTiling elements = tiling.byElements();
      int64_t lanes = chooseLanes(stage, body, elements, machine);
      addNest(kernel, stage, elements, {{0, elements.length}, body, lanes},
              /*usesIndices=*/false);
    } else {
      for (const Span &span : spansOf(stage, body, tiling, machine))
        addNest(kernel, stage, tiling, span);
    }
    plan::LaunchOp launch =
        kernel.createLaunch(builder, stage.results.back().getLoc());
    noteWork(launch, stage.maps, buffers.machine);
    if (tiling.across)
      return;
    DenseTiling written = tiling.byElements();
    recordFootprint(launch, {1, written.linesPerTile * written.length,
                             written.segments.count, written.segments.length});
  }

private:
  /// Only a flat sweep does this, because it alone writes whole cache lines. A
  /// result that a later stage of the group reads must stay in the cache.
  void bypassCaches(LoopKernelBuilder &kernel, const Stage &stage,
                    const MapBody &body) {
    // The processor collects each stream's line in one of a few buffers.
    constexpr size_t maxStreams = 6;
    if (stage.results.size() > maxStreams)
      return;
    int64_t bytesLeft = machine.caches.bypassBytes;
    for (Value array : llvm::concat<const Value>(body.operands, stage.results))
      if (!tiles.contains(array) && bytesLeft > 0)
        bytesLeft -= dag::sizeOf(array) * itemSize(dag::dtypeOf(array));
    auto readsLater = [&](Operation *user) {
      return dag::groupOf(user) == source &&
             !llvm::is_contained(stage.maps, dyn_cast<dag::MapOp>(user));
    };
    for (Value result : stage.results)
      if (bytesLeft <= 0 && llvm::none_of(result.getUsers(), readsLater))
        kernel.bypassCachesFor(buffers.dense(result));
  }

  void addNest(LoopKernelBuilder &kernel, const Stage &stage,
               const DenseTiling &lines, const Span &span,
               bool usesIndices = true) {
    scalar::Simplifier &nest = kernel.nest();
    ArrayRef<int64_t> shape = stage.shape();
    Place place =
        loopOverTile(kernel, lines, span,
                     shape.take_front(std::max<int64_t>(lines.axis, 0)));
    // This gives the buffer and the offset of a component of the current
    // position in an array.
    auto own = [&](Value array, int64_t component) {
      Value buffer = tiles.lookup(array);
      InstrId offset =
          buffer ? nest.scaleAdd(place.lineInTile,
                                 lines.across ? lines.longestSegment()
                                              : lines.length,
                                 place.positionInTile)
                 : nest.scaleAdd(place.line, lines.length, place.position);
      return std::pair(buffer ? buffer : buffers.dense(array),
                       nest.scaleAdd(offset, lines.components,
                                     offsetOfComponent(nest, span, component)));
    };

    Indices indices(shape.size(), nest.integer(0));
    if (usesIndices && lines.axis >= 0) {
      llvm::copy(place.outer, indices.begin());
      indices[lines.axis] = place.position;
    }
    auto load = [&](const Read &read, ArrayRef<InstrId> at, int64_t component) {
      // In a span of one position the index is a constant, and a read of the
      // group's own value no longer looks elementwise.
      if (!read.isElementwise && !tiles.contains(read.array))
        return kernel.read(buffers.dense(read.array),
                           nest.flatten(at, dag::shapeOf(read.array)));
      auto [buffer, offset] = own(read.array, component);
      return kernel.read(buffer, offset);
    };
    auto values =
        computeSpan(kernel, stage, lines, span, indices, machine, load);
    // The components of a result are stored together, as whole vectors.
    for (auto [k, result] : llvm::enumerate(stage.results))
      for (int64_t component = 0; component < lines.components; ++component) {
        auto [buffer, offset] = own(result, component);
        kernel.store(buffer, offset, values[component][k]);
      }
    closeSpan(kernel, span);
  }

  Buffers &buffers;
  const Machine &machine;
  const DenseTiling &tiling;
  /// The group that is being lowered.
  dag::GroupOp source;
  OpBuilder builder;
  /// The buffers in the tile scratch, for values that only this group reads.
  DenseMap<Value, Value> tiles;
};

} // namespace

void lowerDenseGroup(ArrayRef<dag::MapOp> group, Buffers &buffers,
                     const Machine &machine) {
  DenseTiling tiling(group, machine);
  DenseGroupLowering lowering(group, tiling, buffers, machine);
  for (const Stage &stage : cutDenseGroup(group, tiling, machine))
    lowering.lower(stage);
  buffers.closeGroup();
}

} // namespace dagplan::conversion
