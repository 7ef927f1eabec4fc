#include "GroupNotes.h"
#include "Groups.h"
#include "Interior.h"
#include "KernelDraft.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"

#include <bit>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// The group's elements as `lines` of `length`. A tile is several whole lines,
/// or a piece of one; the last piece takes the remainder too.
struct Tiling {
  Tiling(ArrayRef<dag::MapOp> group, double costPerTile) {
    constexpr double maxElements = 2048;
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
    lines = size / length;
    double minElements = length >= 512 ? 64 : 8;
    piece = static_cast<int64_t>(std::bit_ceil(std::max<uint64_t>(
        uint64_t(std::clamp(costPerTile / cost, minElements, maxElements)),
        size >> 28)));
    pieces = std::max<int64_t>(length / piece, 1);
    linesPerTile = std::clamp<int64_t>(piece / length, 1, lines);
  }

  int64_t tiles() const {
    return llvm::divideCeilSigned(lines, linesPerTile) * pieces;
  }
  int64_t longestPiece() const { return length - (pieces - 1) * piece; }

  bool isFlat = true;
  /// Along which the lines run; -1 for a single element.
  int64_t axis;
  int64_t lines, length, piece, pieces, linesPerTile;
};

/// A read whose consecutive elements a reduction takes one by one.
bool runsAlongReduction(const Read &read) {
  constexpr int64_t minExtent = 16;
  return !read.axes.empty() && read.axes.back().isPlain &&
         read.axes.back().loops >= dag::levelBit(0) &&
         dag::shapeOf(read.array).back() >= minExtent;
}

/// The innermost reduction as whole vectors, their lanes, and a remainder.
InstrId reduceByVectors(KernelDraft &kernel, const Instr &reduce,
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
      : buffers(buffers), machine(machine), tiling(maps, machine.costs.tile),
        source(dag::groupOf(maps[0])),
        builder(OpBuilder::atBlockEnd(
            buffers.openGroup(maps[0]->getLoc(), tiling.tiles()).getBody())) {}

  /// Products of one matrix with several vectors then read it once.
  int64_t batchSize(dag::MapOp map) const {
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
                             {tiling.linesPerTile, tiling.longestPiece()}));

    MapBuilder draft(stage.shape());
    MapBody body = stage.merge(draft);
    KernelDraft kernel(builder.getContext());
    int64_t lanes = chooseLanes(stage, body);
    Interior interior{0, tiling.length, body};
    if (lanes > 1 && !tiling.isFlat)
      interior = findInterior(stage, tiling.axis);
    if (interior.hi - interior.lo < lanes)
      interior = {0, tiling.length, body};
    addNest(kernel, stage, interior.body, interior, lanes, /*isEdges=*/false);
    if (interior.hi - interior.lo < tiling.length)
      addNest(kernel, stage, body, interior, lanes, /*isEdges=*/true);
    noteWork(kernel.createLaunch(builder, stage.results.back().getLoc()),
             stage.maps);
  }

private:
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
    // A short sum down the columns takes several cache lines from each row.
    constexpr size_t maxWidenedInstrs = 32;
    int64_t registers = scalar::hasReduction(body.expr) &&
                                body.expr.instrs.size() <= maxWidenedInstrs
                            ? 8
                            : 1;
    return std::min({registers * lanesPerVector(machine, body.expr),
                     tiling.piece,
                     int64_t(std::bit_floor(uint64_t(tiling.length)))});
  }

  /// Opens the loop along a line, whose part in this tile is [lo, hi), and
  /// gives the position. The last vector overlaps the one before it. What lies
  /// outside the interior, or is less than a vector, is left to the nest of the
  /// edges.
  InstrId loopAlongLine(KernelDraft &kernel, InstrId lo, InstrId hi,
                        const Interior &interior, int64_t lanes,
                        bool isEdges) const {
    scalar::Simplifier &nest = kernel.nest();
    InstrId all = nest.binary(Opcode::Sub, hi, lo);
    InstrId first = lo;
    InstrId covered = all;
    if (interior.hi - interior.lo < tiling.length) {
      first = nest.binaryWith(Opcode::Max, lo, interior.lo);
      covered = nest.binary(
          Opcode::Sub, nest.binaryWith(Opcode::Min, hi, interior.hi), first);
      covered = nest.select(nest.binaryWith(Opcode::Lt, covered, lanes),
                            nest.integer(0), covered);
    }
    // Loose, because a flat kernel serves every length.
    int64_t maxTrips = 2 * tiling.piece;
    if (isEdges) {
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

  void addNest(KernelDraft &kernel, const Stage &stage, const MapBody &body,
               const Interior &interior, int64_t lanes, bool isEdges) {
    scalar::Simplifier &nest = kernel.nest();
    InstrId tile = kernel.tile();
    InstrId firstLine = nest.integer(0);
    InstrId piece = tile;
    if (tiling.lines > 1) {
      firstLine = nest.binaryWith(
          Opcode::Mul, nest.binaryWith(Opcode::FloorDiv, tile, tiling.pieces),
          tiling.linesPerTile);
      piece = nest.binaryWith(Opcode::Mod, tile, tiling.pieces);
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
    InstrId lo = nest.binaryWith(Opcode::Mul, piece, tiling.piece);
    InstrId isInner = nest.binary(Opcode::Lt, piece, size(tiling.pieces - 1));
    InstrId next = nest.binaryWith(Opcode::Add, lo, tiling.piece);
    InstrId hi = nest.select(isInner, next, size(tiling.length));
    InstrId position = loopAlongLine(kernel, lo, hi, interior, lanes, isEdges);

    Indices indices(stage.shape().size(), nest.integer(0));
    if (!tiling.isFlat && tiling.axis >= 0) {
      llvm::copy(nest.unflatten(line, stage.shape().take_front(tiling.axis)),
                 indices.begin());
      indices[tiling.axis] = position;
    }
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
        return kernel.load(buffers.dense(read.array),
                           nest.flatten(instr.args, dag::shapeOf(read.array)));
      auto [buffer, offset] = own(read.array);
      return kernel.load(buffer, offset);
    };
    auto values = nest.import(body.expr, translate);
    for (auto [result, id] :
         llvm::zip_equal(stage.results, body.expr.results)) {
      auto [buffer, offset] = own(result);
      kernel.store(buffer, offset, values[id]);
    }
    kernel.closeNest();
  }

  /// The bit of the deepest level of reductions if vectors pay there, or 0.
  /// Bounds that come from an array, as a sparse row's do, are mostly close.
  static dag::LoopSet vectorisedLevel(const MapBody &body, const Reads &reads) {
    const Expr &expr = body.expr;
    int64_t deepest = 0;
    std::vector<bool> isFromArray;
    for (const Instr &instr : expr.instrs) {
      isFromArray.push_back(instr.op == Opcode::At ||
                            llvm::any_of(instr.args, [&](InstrId arg) {
                              return isFromArray[arg];
                            }));
      if (instr.op != Opcode::Var)
        continue;
      if (isFromArray.back())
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
  dag::GroupOp source;
  OpBuilder builder;
  DenseMap<Value, Value> tiles;
};

} // namespace

void lowerDenseGroup(ArrayRef<dag::MapOp> group, Buffers &buffers,
                     const Machine &machine) {
  DenseGroupLowering lowering(group, buffers, machine);
  auto batchSize = [&](dag::MapOp map) { return lowering.batchSize(map); };
  for (const Stage &stage : cutIntoStages(group, batchSize))
    lowering.lower(stage);
  buffers.closeGroup();
}

} // namespace dagplan::conversion
