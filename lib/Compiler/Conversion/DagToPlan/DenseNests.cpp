// Chooses the lanes of a nest that runs along lines, and builds its innermost
// loop and its body.

#include "DenseNests.h"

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

/// Returns the bit of the deepest level of reductions if vectors pay there,
/// or else 0. They do not if a loop's bounds come from an array, as a sparse
/// row's do, because such loops are mostly short.
dag::LoopSet vectorisedLevel(const MapBody &body, const Reads &reads) {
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

} // namespace

bool leavesVectorsToReductions(const Reads &reads, const DenseTiling &tiling) {
  if (tiling.axis < 0)
    return true;
  dag::LoopSet along = dag::axisBit(tiling.axis);
  return (reads.boundLoops & along) ||
         llvm::any_of(reads.all, [&](const Read &read) {
           return runsAlongReduction(read) && (read.loops() & along);
         });
}

std::vector<Stage> cutDenseGroup(ArrayRef<dag::MapOp> maps,
                                 const DenseTiling &tiling,
                                 const Machine &machine) {
  return cutIntoStages(maps, [&](dag::MapOp map) -> int64_t {
    return leavesVectorsToReductions(Reads(map), tiling)
               ? machine.vectorRegisters / 4
               : 1;
  });
}

int64_t chooseLanes(const Stage &stage, const MapBody &body,
                    const DenseTiling &tiling, const Machine &machine) {
  if (tiling.components > maxComponents ||
      leavesVectorsToReductions({body.expr, body.operands, stage.shape()},
                                tiling))
    return 1;
  // A sum down the columns with a short body is done 8 vectors wide, so that
  // it takes several whole cache lines from each row.
  constexpr size_t maxWidenedInstrs = 32;
  int64_t registers = scalar::hasReduction(body.expr) &&
                              tiling.components == 1 &&
                              body.expr.instrs.size() <= maxWidenedInstrs
                          ? 8
                          : 1;
  return std::min(registers * lanesPerVector(machine, body.expr),
                  int64_t(std::bit_floor(uint64_t(
                      std::min(tiling.segments.length, tiling.length)))));
}

SmallVector<Span, 2> spansOf(const Stage &stage, const MapBody &body,
                             const DenseTiling &tiling,
                             const Machine &machine) {
  int64_t lanes = chooseLanes(stage, body, tiling, machine);
  if (lanes == 1)
    return {Span{{0, tiling.length}, body, 1}};
  return splitLine(stage, tiling.axis, body, lanes, tiling.segments);
}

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

Indices withComponent(scalar::Simplifier &nest, const Stage &stage,
                      const DenseTiling &tiling, Indices indices,
                      int64_t component) {
  llvm::copy(nest.unflatten(nest.integer(component),
                            stage.shape().drop_front(tiling.axis + 1)),
             indices.begin() + (tiling.axis + 1));
  return indices;
}

SmallVector<SmallVector<InstrId>, 1>
computeSpan(LoopKernelBuilder &kernel, const Stage &stage,
            const DenseTiling &tiling, const Span &span, const Indices &indices,
            const Machine &machine, ElementLoader load) {
  scalar::Simplifier &nest = kernel.nest();
  const MapBody &body = span.body;
  Reads reads(body.expr, body.operands, stage.shape());
  // The edges of a line add their terms in the order that its vectors do, so
  // that equal terms give equal sums all along the line.
  bool isWholeLine =
      span.positions.size() == tiling.length && span.gap.size() == 0;
  dag::LoopSet vectorised =
      span.lanes == 1 && isWholeLine ? vectorisedLevel(body, reads) : 0;
  SmallVector<SmallVector<InstrId>, 1> values;
  for (int64_t component = 0; component < tiling.components; ++component) {
    Indices own = withComponent(nest, stage, tiling, indices, component);
    auto translate = [&](InstrId id,
                         const Instr &instr) -> std::optional<InstrId> {
      if (instr.op == Opcode::Index)
        return own[instr.imm];
      if (instr.op == Opcode::Reduce && scalar::mayReorder(instr) &&
          dag::levelBit(nest[instr.args[0]].imm) == vectorised)
        return reduceByVectors(kernel, instr,
                               2 * lanesPerVector(machine, body.expr));
      if (instr.op != Opcode::At)
        return kernel.literal(instr);
      return load(readAt(reads, id), instr.args, component);
    };
    values.push_back(nest.importResults(body.expr, translate));
  }
  return values;
}

} // namespace dagplan::conversion
