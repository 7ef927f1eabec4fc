// Lowers a group whose maps have one shape to CPU kernels that stream through
// its elements in the order of memory.

#include "CpuGroups.h"
#include "DenseTiling.h"
#include "Footprints.h"
#include "GroupNotes.h"
#include "LoopKernelBuilder.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Components.h"

#include <bit>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Returns whether a reduction steps through consecutive elements of the array.
bool runsAlongReduction(const Read &read) {
  // A shorter run does not repay combining the lanes at its end.
  constexpr int64_t minExtent = 16;
  return !read.axes.empty() && read.axes.back().isPlain &&
         read.axes.back().loops >= dag::levelBit(0) &&
         dag::shapeOf(read.array).back() >= minExtent;
}

/// Rewrites a reduction as three: one over whole vectors, one over their lanes,
/// and one over the remainder.
InstrId reduceByVectors(LoopKernelBuilder &kernel, const Instr &reduce,
                        int64_t lanes) {
  scalar::Simplifier &nest = kernel.nest();
  Instr var = nest[reduce.args[0]];
  auto op = Opcode(reduce.imm);
  auto over = [&](InstrId counter, InstrId value) {
    return nest.reduce(op, counter,
                       nest.substitute(reduce.args[1], reduce.args[0], value));
  };
  InstrId lo = var.args[0];
  InstrId hi = nest.binary(Opcode::Max, var.args[1], lo);
  InstrId count = nest.binaryWith(Opcode::FloorDiv,
                                  nest.binary(Opcode::Sub, hi, lo), lanes);
  // A counter that can only be 0 would fold away, and the loads would then
  // leave their loop and run even when it has no trips.
  if (nest.rangeOf(count).hi <= 1 && !nest.constantInteger(count))
    return nest.make(reduce);
  InstrId vector = nest.var(var.imm, nest.integer(0), count);
  InstrId lane = kernel.lane(lanes);
  InstrId whole =
      over(vector, nest.scaleAdd(vector, lanes, nest.add(lo, lane)));
  InstrId rest = nest.var(var.imm, nest.scaleAdd(count, lanes, lo), hi);
  return nest.binary(op, nest.reduce(op, lane, whole), over(rest, rest));
}

/// Opens the loop over the part of `span` in [lo, hi), which is this tile's
/// segment of a line, and returns the position. The last vector overlaps the
/// one before it.
InstrId loopAlongLine(LoopKernelBuilder &kernel, const DenseTiling &tiling,
                      InstrId lo, InstrId hi, const Span &span) {
  scalar::Simplifier &nest = kernel.nest();
  // A flat kernel serves arrays of every length, so it must not know this one.
  if (span.positions.size() < tiling.length) {
    lo = nest.binaryWith(Opcode::Max, lo, span.positions.lo);
    hi = nest.binaryWith(Opcode::Min, hi, span.positions.hi);
  }
  InstrId count = nest.binary(Opcode::Sub, hi, lo);
  int64_t maxTrips = 2 * tiling.segments.length;
  if (span.gap.size() > 0) {
    InstrId gap = nest.binaryWith(Opcode::Max, lo, span.gap.lo);
    InstrId skipped = nest.binaryWith(
        Opcode::Max,
        nest.binary(Opcode::Sub, nest.binaryWith(Opcode::Min, hi, span.gap.hi),
                    gap),
        0);
    InstrId position = nest.add(
        lo, kernel.loop(nest.binary(Opcode::Sub, count, skipped), maxTrips));
    return nest.select(nest.binary(Opcode::Lt, position, gap), position,
                       nest.add(position, skipped));
  }
  int64_t lanes = span.lanes;
  InstrId vector = kernel.loop(
      nest.binaryWith(Opcode::FloorDiv,
                      nest.binaryWith(Opcode::Add, count, lanes - 1), lanes),
      maxTrips);
  if (lanes == 1)
    return nest.add(lo, vector);
  InstrId start =
      nest.binary(Opcode::Min, nest.binaryWith(Opcode::Mul, vector, lanes),
                  nest.binaryWith(Opcode::Sub, count, lanes));
  return nest.add(nest.add(lo, kernel.lane(lanes)), start);
}

/// Where a nest is in its tile.
struct Place {
  InstrId line, lineInTile, position, positionInTile;
};

/// Opens the loops over the tile's lines, and over `span` in each.
Place loopOverTile(LoopKernelBuilder &kernel, const DenseTiling &tiling,
                   const Span &span) {
  scalar::Simplifier &nest = kernel.nest();
  auto [segmentLength, segments] = tiling.segments;
  InstrId tile = kernel.tile();
  InstrId firstLine = nest.integer(0);
  if (tiling.lines > 1)
    firstLine = nest.binaryWith(
        Opcode::Mul, nest.binaryWith(Opcode::FloorDiv, tile, segments),
        tiling.linesPerTile);
  InstrId segment = tiling.lines > 1 || (segments == 1 && !tiling.isFlat)
                        ? nest.binaryWith(Opcode::Mod, tile, segments)
                        : tile;
  InstrId linesLeft =
      nest.binary(Opcode::Sub, nest.integer(tiling.lines), firstLine);
  InstrId lineInTile = kernel.loop(
      tiling.linesPerTile == 1
          ? nest.integer(1)
          : nest.binaryWith(Opcode::Min, linesLeft, tiling.linesPerTile),
      tiling.linesPerTile);
  auto size = [&](int64_t value) {
    return tiling.isFlat ? kernel.size(value) : nest.integer(value);
  };
  InstrId lo = nest.binaryWith(Opcode::Mul, segment, segmentLength);
  InstrId isInner = nest.binary(Opcode::Lt, segment, size(segments - 1));
  InstrId next = nest.binaryWith(Opcode::Add, lo, segmentLength);
  InstrId hi = nest.select(isInner, next, size(tiling.length));
  InstrId position = loopAlongLine(kernel, tiling, lo, hi, span);
  return {nest.add(firstLine, lineInTile), lineInTile, position,
          nest.binary(Opcode::Sub, position, lo)};
}

class DenseGroupLowering {
public:
  DenseGroupLowering(ArrayRef<dag::MapOp> maps, Buffers &buffers,
                     const Machine &machine)
      : buffers(buffers), machine(machine), tiling(maps, machine),
        source(dag::groupOf(maps[0])),
        builder(OpBuilder::atBlockEnd(
            buffers.openGroup(maps[0]->getLoc(), tiling.tiles()).getBody())) {}

  /// Returns how many reductions like `map` may share a stage. Products of one
  /// matrix with several vectors then read the matrix only once.
  int64_t maxPerStage(dag::MapOp map) const {
    return leavesVectorsToReductions(Reads(map)) ? machine.vectorRegisters / 4
                                                 : 1;
  }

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
    MapBody body = stage.merge(merged);
    LoopKernelBuilder kernel;
    kernel.streamFrom(4 * machine.caches.level2Bytes);
    if (llvm::all_of(stage.maps,
                     [](dag::MapOp map) { return Reads(map).isShapeless; })) {
      DenseTiling elements = tiling.byElements();
      int64_t lanes = chooseLanes(stage, body, elements);
      addNest(kernel, stage, elements, {{0, elements.length}, body, lanes},
              /*usesIndices=*/false);
    } else if (int64_t lanes = chooseLanes(stage, body, tiling); lanes == 1) {
      addNest(kernel, stage, tiling, {{0, tiling.length}, body, 1});
    } else {
      for (const Span &span :
           splitLine(stage, tiling.axis, body, lanes, tiling.segments))
        addNest(kernel, stage, tiling, span);
    }
    plan::LaunchOp launch =
        kernel.createLaunch(builder, stage.results.back().getLoc());
    noteWork(launch, stage.maps, buffers.machine);
    DenseTiling written = tiling.byElements();
    recordFootprint(launch, {1, written.linesPerTile * written.length,
                             written.segments.count, written.segments.length});
  }

private:
  /// Returns whether vectors should run along a reduction, and not along the
  /// line.
  bool leavesVectorsToReductions(const Reads &reads) const {
    if (tiling.axis < 0)
      return true;
    dag::LoopSet along = dag::axisBit(tiling.axis);
    return (reads.boundLoops & along) ||
           llvm::any_of(reads.all, [&](const Read &read) {
             return runsAlongReduction(read) && (read.loops() & along);
           });
  }

  int64_t chooseLanes(const Stage &stage, const MapBody &body,
                      const DenseTiling &lines) const {
    if (lines.components > maxComponents ||
        leavesVectorsToReductions({body.expr, body.operands, stage.shape()}))
      return 1;
    // A sum down the columns with a short body is done 8 vectors wide, so that
    // it takes several whole cache lines from each row.
    constexpr size_t maxWidenedInstrs = 32;
    int64_t registers = scalar::hasReduction(body.expr) &&
                                lines.components == 1 &&
                                body.expr.instrs.size() <= maxWidenedInstrs
                            ? 8
                            : 1;
    return std::min(registers * lanesPerVector(machine, body.expr),
                    int64_t(std::bit_floor(uint64_t(
                        std::min(lines.segments.length, lines.length)))));
  }

  void addNest(LoopKernelBuilder &kernel, const Stage &stage,
               const DenseTiling &lines, const Span &span,
               bool usesIndices = true) {
    scalar::Simplifier &nest = kernel.nest();
    Place place = loopOverTile(kernel, lines, span);
    // This gives the buffer and the offset of a component of the current
    // position in an array.
    auto own = [&](Value array, int64_t component) {
      Value buffer = tiles.lookup(array);
      InstrId offset =
          buffer ? nest.scaleAdd(place.lineInTile, lines.length,
                                 place.positionInTile)
                 : nest.scaleAdd(place.line, lines.length, place.position);
      return std::pair(
          buffer ? buffer : buffers.dense(array),
          nest.scaleAdd(offset, lines.components, nest.integer(component)));
    };

    ArrayRef<int64_t> shape = stage.shape();
    Indices indices(shape.size(), nest.integer(0));
    if (usesIndices && lines.axis >= 0) {
      llvm::copy(nest.unflatten(place.line, shape.take_front(lines.axis)),
                 indices.begin());
      indices[lines.axis] = place.position;
    }
    const MapBody &body = span.body;
    Reads reads(body.expr, body.operands, shape);
    // The edges of a line add their terms in the order that its vectors do, so
    // that equal terms give equal sums all along the line.
    bool isWholeLine =
        span.positions.size() == lines.length && span.gap.size() == 0;
    dag::LoopSet vectorised =
        span.lanes == 1 && isWholeLine ? vectorisedLevel(body, reads) : 0;
    SmallVector<SmallVector<InstrId>, 1> values;
    for (int64_t component = 0; component < lines.components; ++component) {
      llvm::copy(nest.unflatten(nest.integer(component),
                                shape.drop_front(lines.axis + 1)),
                 indices.begin() + (lines.axis + 1));
      auto translate = [&](InstrId id,
                           const Instr &instr) -> std::optional<InstrId> {
        if (instr.op == Opcode::Index)
          return indices[instr.imm];
        if (instr.op == Opcode::Reduce && scalar::mayReorder(instr) &&
            dag::levelBit(nest[instr.args[0]].imm) == vectorised)
          return reduceByVectors(kernel, instr,
                                 2 * lanesPerVector(machine, body.expr));
        if (instr.op != Opcode::At)
          return kernel.literal(instr);
        const Read &read = readAt(reads, id);
        // In a span of one position the index is a constant, and a read of the
        // group's own value no longer looks elementwise.
        if (!read.isElementwise && !tiles.contains(read.array))
          return kernel.read(
              buffers.dense(read.array),
              nest.flatten(instr.args, dag::shapeOf(read.array)));
        auto [buffer, offset] = own(read.array, component);
        return kernel.read(buffer, offset);
      };
      values.push_back(nest.importResults(body.expr, translate));
    }
    // The components of a result are stored together, as whole vectors.
    for (auto [k, result] : llvm::enumerate(stage.results))
      for (int64_t component = 0; component < lines.components; ++component) {
        auto [buffer, offset] = own(result, component);
        kernel.store(buffer, offset, values[component][k]);
      }
    kernel.closeNest();
  }

  /// Returns the bit of the deepest level of reductions if vectors pay there,
  /// or else 0. They do not if a loop's bounds come from an array, as a sparse
  /// row's do, because such loops are mostly short.
  static dag::LoopSet vectorisedLevel(const MapBody &body, const Reads &reads) {
    int64_t deepest = 0;
    std::vector<bool> isFromArray = dependsOnArrays(body.expr);
    for (auto [id, instr] : llvm::enumerate(body.expr.instrs)) {
      if (instr.op != Opcode::Var)
        continue;
      if (isFromArray[id])
        return 0;
      deepest = std::max(deepest, instr.imm);
    }
    for (const Read &read : reads.all)
      if (runsAlongReduction(read) &&
          read.axes.back().loops >= dag::levelBit(deepest))
        return dag::levelBit(deepest);
    return 0;
  }

  Buffers &buffers;
  const Machine &machine;
  DenseTiling tiling;
  /// The group that is being lowered.
  dag::GroupOp source;
  OpBuilder builder;
  /// The buffers in the tile scratch, for values that only this group reads.
  DenseMap<Value, Value> tiles;
};

} // namespace

void lowerDenseGroup(ArrayRef<dag::MapOp> group, Buffers &buffers,
                     const Machine &machine) {
  DenseGroupLowering lowering(group, buffers, machine);
  auto maxPerStage = [&](dag::MapOp map) { return lowering.maxPerStage(map); };
  for (const Stage &stage : cutIntoStages(group, maxPerStage))
    lowering.lower(stage);
  buffers.closeGroup();
}

} // namespace dagplan::conversion
