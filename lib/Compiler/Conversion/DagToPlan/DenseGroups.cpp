// Lowers a group whose maps have one shape to CPU kernels that stream through
// its elements in the order of memory.

#include "CpuGroups.h"
#include "GroupNotes.h"
#include "LoopKernelBuilder.h"
#include "LoopPeeling.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"

#include <bit>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Divides the group's elements into `lines` of `length`, along the last axis.
/// A tile is several whole lines, or one segment of a line. A line's last
/// segment also takes the remainder.
struct Tiling {
  Tiling(ArrayRef<dag::MapOp> group, const Machine &machine) {
    // A tile of doubles takes at most half of the first level of the cache.
    double maxElements =
        double(machine.caches.level1Bytes) / 2 / sizeof(double);
    double cost = 1;
    for (dag::MapOp map : group) {
      cost += scalar::Scopes(exprOf(map)).cost();
      isFlat &= Reads(map).isShapeless;
    }
    ArrayRef<int64_t> shape = dag::shapeOf(group[0]->getResult(0));
    int64_t size = llvm::product_of(shape);
    while (!shape.empty() && shape.back() == 1)
      shape = shape.drop_back();
    axis = std::ssize(shape) - 1;
    length = isFlat || shape.empty() ? size : shape.back();
    assert(length > 0 && "an empty group is not lowered to kernels");
    lines = size / length;
    // A segment of a long line fills the widest vectors that a kernel uses. The
    // shift bounds the number of tiles, however large the array is.
    double minElements = length >= 512 ? 64 : 8;
    segment = static_cast<int64_t>(std::bit_ceil(
        std::max<uint64_t>(uint64_t(std::clamp(machine.costs.tile / cost,
                                               minElements, maxElements)),
                           size >> 28)));
    segments = std::max<int64_t>(length / segment, 1);
    linesPerTile = std::clamp<int64_t>(segment / length, 1, lines);
  }

  int64_t tiles() const {
    return llvm::divideCeilSigned(lines, linesPerTile) * segments;
  }
  int64_t longestSegment() const { return length - (segments - 1) * segment; }

  /// Whether no map depends on the shape, so that all elements are one line.
  bool isFlat = true;
  /// The axis along which the lines run, or -1 for a single element.
  int64_t axis;
  int64_t lines, length, segment, segments, linesPerTile;
};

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
                             {tiling.linesPerTile, tiling.longestSegment()}));

    MapBuilder merged(stage.shape());
    MapBody body = stage.merge(merged);
    LoopKernelBuilder kernel;
    int64_t lanes = chooseLanes(stage, body);
    MainRange range{0, tiling.length, body};
    if (lanes > 1 && !tiling.isFlat)
      range = findMainRange(stage, tiling.axis);
    if (range.hi - range.lo < lanes)
      range = {0, tiling.length, body};
    addNest(kernel, stage, range.body, range, lanes, /*isPeeled=*/false);
    if (range.hi - range.lo < tiling.length)
      addNest(kernel, stage, body, range, lanes, /*isPeeled=*/true);
    noteWork(kernel.createLaunch(builder, stage.results.back().getLoc()),
             stage.maps, buffers.machine);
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

  int64_t chooseLanes(const Stage &stage, const MapBody &body) const {
    if (leavesVectorsToReductions({body.expr, body.operands, stage.shape()}))
      return 1;
    // A sum down the columns with a short body is done 8 vectors wide, so that
    // it takes several whole cache lines from each row.
    constexpr size_t maxWidenedInstrs = 32;
    int64_t registers = scalar::hasReduction(body.expr) &&
                                body.expr.instrs.size() <= maxWidenedInstrs
                            ? 8
                            : 1;
    return std::min({registers * lanesPerVector(machine, body.expr),
                     tiling.segment,
                     int64_t(std::bit_floor(uint64_t(tiling.length)))});
  }

  /// Opens the loop over [lo, hi), this tile's part of a line, and returns the
  /// position. The main loop covers the main range with vectors, of which the
  /// last overlaps the one before it. The peeled loop covers the rest one
  /// element at a time, and also a part of the range that is shorter than a
  /// vector.
  InstrId loopAlongLine(LoopKernelBuilder &kernel, InstrId lo, InstrId hi,
                        const MainRange &range, int64_t lanes,
                        bool isPeeled) const {
    scalar::Simplifier &nest = kernel.nest();
    InstrId all = nest.binary(Opcode::Sub, hi, lo);
    InstrId first = lo;
    InstrId covered = all;
    if (range.hi - range.lo < tiling.length) {
      first = nest.binaryWith(Opcode::Max, lo, range.lo);
      covered = nest.binary(Opcode::Sub,
                            nest.binaryWith(Opcode::Min, hi, range.hi), first);
      covered = nest.select(nest.binaryWith(Opcode::Lt, covered, lanes),
                            nest.integer(0), covered);
    }
    // This bound is loose, because a flat kernel serves arrays of every length.
    int64_t maxTrips = 2 * tiling.segment;
    if (isPeeled) {
      InstrId position = nest.add(
          lo, kernel.loop(nest.binary(Opcode::Sub, all, covered), maxTrips));
      return nest.select(nest.binary(Opcode::Lt, position, first), position,
                         nest.add(position, covered));
    }
    InstrId vector = kernel.loop(
        nest.binaryWith(Opcode::FloorDiv,
                        nest.binaryWith(Opcode::Add, covered, lanes - 1),
                        lanes),
        maxTrips);
    if (lanes == 1)
      return nest.add(first, vector);
    InstrId start =
        nest.binary(Opcode::Min, nest.binaryWith(Opcode::Mul, vector, lanes),
                    nest.binaryWith(Opcode::Sub, covered, lanes));
    return nest.add(nest.add(first, kernel.lane(lanes)), start);
  }

  void addNest(LoopKernelBuilder &kernel, const Stage &stage,
               const MapBody &body, const MainRange &range, int64_t lanes,
               bool isPeeled) {
    scalar::Simplifier &nest = kernel.nest();
    InstrId tile = kernel.tile();
    InstrId firstLine = nest.integer(0);
    InstrId segment = tile;
    if (tiling.lines > 1) {
      firstLine = nest.binaryWith(
          Opcode::Mul, nest.binaryWith(Opcode::FloorDiv, tile, tiling.segments),
          tiling.linesPerTile);
      segment = nest.binaryWith(Opcode::Mod, tile, tiling.segments);
    }
    InstrId lineInTile = kernel.loop(
        tiling.linesPerTile == 1
            ? nest.integer(1)
            : nest.binaryWith(Opcode::Min,
                              nest.binary(Opcode::Sub,
                                          nest.integer(tiling.lines),
                                          firstLine),
                              tiling.linesPerTile),
        tiling.linesPerTile);
    InstrId line = nest.add(firstLine, lineInTile);
    auto size = [&](int64_t value) {
      return tiling.isFlat ? kernel.size(value) : nest.integer(value);
    };
    InstrId lo = nest.binaryWith(Opcode::Mul, segment, tiling.segment);
    InstrId isInner =
        nest.binary(Opcode::Lt, segment, size(tiling.segments - 1));
    InstrId next = nest.binaryWith(Opcode::Add, lo, tiling.segment);
    InstrId hi = nest.select(isInner, next, size(tiling.length));
    InstrId position = loopAlongLine(kernel, lo, hi, range, lanes, isPeeled);

    Indices indices(stage.shape().size(), nest.integer(0));
    if (!tiling.isFlat && tiling.axis >= 0) {
      llvm::copy(nest.unflatten(line, stage.shape().take_front(tiling.axis)),
                 indices.begin());
      indices[tiling.axis] = position;
    }
    // This gives the buffer and the offset of the current element in an array.
    auto own = [&](Value array) -> std::pair<Value, InstrId> {
      if (Value buffer = tiles.lookup(array))
        return {buffer, nest.scaleAdd(lineInTile, tiling.length,
                                      nest.binary(Opcode::Sub, position, lo))};
      return {buffers.dense(array),
              nest.scaleAdd(line, tiling.length, position)};
    };

    Reads reads(body.expr, body.operands, stage.shape());
    const Read *nextRead = reads.all.begin();
    dag::LoopSet vectorised = lanes == 1 ? vectorisedLevel(body, reads) : 0;
    auto translate = [&](const Instr &instr) -> std::optional<InstrId> {
      if (instr.op == Opcode::Index)
        return indices[instr.imm];
      if (instr.op == Opcode::Reduce && scalar::mayReorder(instr) &&
          dag::levelBit(nest[instr.args[0]].imm) == vectorised)
        return reduceByVectors(kernel, instr,
                               2 * lanesPerVector(machine, body.expr));
      if (instr.op != Opcode::At)
        return kernel.literal(instr);
      const Read &read = *nextRead++;
      if (!read.isElementwise)
        return kernel.read(buffers.dense(read.array),
                           nest.flatten(instr.args, dag::shapeOf(read.array)));
      auto [buffer, offset] = own(read.array);
      return kernel.read(buffer, offset);
    };
    auto values = nest.import(body.expr, translate);
    for (auto [result, id] :
         llvm::zip_equal(stage.results, body.expr.results)) {
      auto [buffer, offset] = own(result);
      kernel.store(buffer, offset, values[id]);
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
  Tiling tiling;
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
