// Chooses the lanes of a nest that runs along lines, and builds its innermost
// loop and its body.

#include "DenseNests.h"

#include "VectorReductions.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Components.h"

#include <bit>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Counts the values from arrays that have several uses, and so hold a register
/// for some time.
int64_t countSharedValues(const Expr &expr,
                          const std::vector<bool> &isFromArray) {
  std::vector<int> uses(expr.instrs.size());
  for (const Instr &instr : expr.instrs)
    for (InstrId arg : instr.args)
      uses[arg] += isFromArray[arg];
  return llvm::count_if(uses, [](int count) { return count > 1; });
}

/// Returns how many vectors of each value one iteration should compute.
int64_t vectorsPerIteration(const Expr &expr, const Reads &reads,
                            const DenseTiling &tiling, const Machine &machine) {
  // A sum down the columns with a short body is done 8 vectors wide, so that
  // it takes several whole cache lines from each row. An extremum of floats
  // needs two more registers for each vector, to keep a NaN.
  constexpr size_t maxInstrsOfSum = 32;
  if (scalar::hasReduction(expr)) {
    bool isExtremum = llvm::any_of(expr.instrs, [](const Instr &instr) {
      return instr.op == Opcode::Reduce && isInexact(instr.type) &&
             llvm::is_contained({Opcode::Min, Opcode::Max}, Opcode(instr.imm));
    });
    int64_t vectors = (isExtremum ? 4 : 8) / tiling.components;
    return expr.instrs.size() <= maxInstrsOfSum && vectors > 1
               ? int64_t(std::bit_floor(uint64_t(vectors)))
               : 1;
  }
  // Two vectors share the work of the loop, and hide each other's latency. They
  // would spill in a long body or beside the offsets of a gather, and overlap
  // too much in a short line.
  constexpr int64_t minVectors = 16;
  constexpr size_t maxInstrs = 128;
  std::vector<bool> isFromArray = dependsOnArrays(expr);
  auto isGather = [&](const Read &read) {
    return !read.isElementwise && !tiling.joinsAxes &&
           llvm::any_of(llvm::enumerate(read.axes), [&](auto entry) {
             return (entry.value().loops & dag::axisBit(tiling.axis)) &&
                    (entry.index() + 1 < read.axes.size() ||
                     isFromArray[expr[read.id].args.back()]);
           });
  };
  return tiling.components == 1 && expr.instrs.size() <= maxInstrs &&
                 tiling.length >=
                     minVectors * machine.vectorBytes / widestItem(expr) &&
                 countSharedValues(expr, isFromArray) <=
                     machine.vectorRegisters / 4 &&
                 llvm::none_of(reads.all, isGather)
             ? 2
             : 1;
}

/// A padding tests each side of each axis in a Select of its own, and all of
/// them give the same value. The tests of the outer axes are joined here, so
/// that they are made once for a line and leave one Select in its loop.
std::optional<InstrId> mergeSelects(scalar::Simplifier &nest,
                                    const Instr &outer) {
  auto isUniform = [&](InstrId id) {
    return nest.loopsOf(id) < dag::levelBit(0);
  };
  for (int side : {1, 2}) {
    Instr inner = nest[outer.args[3 - side]];
    if (inner.op != Opcode::Select || inner.args[side] != outer.args[side] ||
        !isUniform(outer.args[0]) || !isUniform(inner.args[0]))
      continue;
    InstrId test = nest.binary(side == 1 ? Opcode::Or : Opcode::And,
                               outer.args[0], inner.args[0]);
    return nest.select(test, inner.args[1], inner.args[2]);
  }
  return std::nullopt;
}

} // namespace

bool leavesVectorsToReductions(const Reads &reads, const DenseTiling &tiling) {
  if (tiling.axis < 0)
    return true;
  if (tiling.joinsAxes)
    return false;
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
  Reads reads(body.expr, body.operands, stage.shape());
  if (tiling.components > maxComponents ||
      leavesVectorsToReductions(reads, tiling))
    return 1;
  int64_t lanes = machine.vectorBytes / widestItem(body.expr);
  return std::min(
      vectorsPerIteration(body.expr, reads, tiling, machine) * lanes,
      int64_t(std::bit_floor(
          uint64_t(std::min(tiling.segments.length, tiling.length)))));
}

SmallVector<Span, 2> spansOf(const Stage &stage, const MapBody &body,
                             const DenseTiling &tiling,
                             const Machine &machine) {
  int64_t lanes = chooseLanes(stage, body, tiling, machine);
  if (lanes == 1 || tiling.joinsAxes)
    return {Span{{0, tiling.length}, body, lanes}};
  auto spans = splitLine(stage, tiling.axis, body, lanes, tiling.segments);
  if (tiling.segments.count == 1 && tiling.components == 1)
    vectorizeEnds(stage, tiling.axis,
                  machine.vectorBytes / widestItem(body.expr), spans);
  for (Span &span : spans)
    span.mixesComponents =
        span.lanes > 1 && tiling.components > 1 &&
        treatsComponentsAlike(span.body.expr, span.body.operands, stage.shape(),
                              tiling.axis);
  return spans;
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
  InstrId lane = kernel.lane(lanes);
  return nest.add(span.mixesComponents ? lo : nest.add(lo, lane), start);
}

InstrId offsetOfComponent(scalar::Simplifier &nest, const Span &span,
                          int64_t component) {
  if (!span.mixesComponents)
    return nest.integer(component);
  return nest.binaryWith(
      Opcode::Add,
      nest.var(scalar::laneLevel, nest.integer(0), nest.integer(span.lanes)),
      component * span.lanes);
}

Indices withComponent(scalar::Simplifier &nest, const Stage &stage,
                      const DenseTiling &tiling, const Span &span,
                      Indices indices, int64_t component) {
  ArrayRef<int64_t> shape = stage.shape();
  llvm::copy(nest.unflatten(nest.integer(span.mixesComponents ? 0 : component),
                            shape.drop_front(tiling.axis + 1)),
             indices.begin() + (tiling.axis + 1));
  if (!span.mixesComponents && !tiling.joinsAxes)
    return indices;
  while (shape.back() == 1)
    shape = shape.drop_back();
  indices[shape.size() - 1] =
      tiling.joinsAxes ? std::exchange(indices[tiling.axis], nest.integer(0))
                       : offsetOfComponent(nest, span, component);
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
  std::optional<ReductionVectorizer> vectorizer;
  if (span.lanes == 1 && isWholeLine)
    vectorizer.emplace(body.expr, reads, machine);
  SmallVector<SmallVector<InstrId>, 1> values;
  for (int64_t component = 0; component < tiling.components; ++component) {
    Indices own = withComponent(nest, stage, tiling, span, indices, component);
    auto translate = [&](InstrId id,
                         const Instr &instr) -> std::optional<InstrId> {
      if (instr.op == Opcode::Index)
        return own[instr.imm];
      if (instr.op == Opcode::Reduce && vectorizer)
        return vectorizer->rewrite(kernel, instr);
      if (instr.op == Opcode::Select)
        return mergeSelects(nest, instr);
      if (instr.op != Opcode::At)
        return kernel.literal(instr);
      return load(readAt(reads, id), instr.args, component);
    };
    values.push_back(nest.importResults(body.expr, translate));
  }
  return values;
}

void closeSpan(LoopKernelBuilder &kernel, const Span &span) {
  // A shorter span does not repay a second pass over the lines.
  constexpr int64_t minIterations = 4;
  if (span.gap.size() == 0 && span.lanes > 1 &&
      span.positions.size() >= minIterations * span.lanes)
    kernel.unswitch();
  kernel.closeNest();
}

} // namespace dagplan::conversion
