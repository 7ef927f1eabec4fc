// Chooses the width, the unrolling and the order of a row kernel's loops, so
// that its values fit in registers and it uses each cache line whole.

#include "RowLoops.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Joins.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

bool hasGather(const Reads &reads, int64_t rowAxis) {
  return llvm::any_of(reads.all, [&](const Read &read) {
    return (read.loops() & dag::axisBit(rowAxis)) && !read.followsRows(rowAxis);
  });
}

/// A matrix product is unrolled to as many sums as fit in registers, so that an
/// element of a row is loaded once for all of them. A stack is unrolled
/// completely, which makes the conditions of its Selects constant.
Unrolling chooseUnrolling(const MapBody &body, const Reads &reads,
                          ArrayRef<int64_t> shape, int64_t rowAxis,
                          int64_t maxSums) {
  // These bound the size of the unrolled code, and so the time to compile it.
  constexpr int64_t maxInstrs = 512;
  constexpr int64_t maxLayers = 8;
  const Expr &expr = body.expr;
  int64_t affordable = maxInstrs / std::ssize(expr.instrs);
  if (std::optional<int64_t> axis = reads.reuseAxis(shape, rowAxis)) {
    int64_t blocks = llvm::divideCeilSigned(
        shape[*axis], std::max<int64_t>(std::min(affordable, maxSums), 1));
    return {*axis, llvm::divideCeilSigned(shape[*axis], blocks)};
  }
  for (const Instr &instr : expr.instrs) {
    if (instr.op != Opcode::Lt || expr[instr.args[0]].op != Opcode::Index)
      continue;
    int64_t axis = expr[instr.args[0]].imm;
    if (axis != rowAxis && shape[axis] <= std::min(affordable, maxLayers))
      return {axis, shape[axis]};
  }
  // Along a short axis that most reads ignore, as that of a metric's
  // directions, unrolling saves their loads.
  for (auto [axis, extent] : llvm::enumerate(shape)) {
    auto isShared = [&](const Read &read) {
      return (read.loops() & dag::axisBit(rowAxis)) &&
             !(read.loops() & dag::axisBit(int64_t(axis))) &&
             read.loops() != dag::axisBit(rowAxis);
    };
    if (extent > 1 && extent <= std::min(affordable, maxLayers / 2) &&
        axis + 1 < shape.size() && !scalar::hasReduction(expr) &&
        2 * llvm::count_if(reads.all, isShared) > std::ssize(reads.all))
      return {int64_t(axis), extent};
  }
  return {};
}

/// Whether a body should take two vectors at a time. A short one then shares
/// the work of loops and indices, and takes whole columns of a tile in the
/// order of memory. Library functions gain because each is one long chain. A
/// gather rules it out, since the offset of each lane takes a register.
bool takesTwoVectors(const Expr &expr, const Reads &reads, int64_t rowAxis) {
  constexpr size_t maxInstrs = 128;
  constexpr int64_t maxCostPerRoutineCost = 12;
  int64_t all = 0, inRoutines = 0;
  for (const Instr &instr : expr.instrs) {
    all += scalar::costOf(instr);
    inRoutines +=
        rules::isLibraryFunction(instr.op) ? scalar::costOf(instr) : 0;
  }
  return !hasGather(reads, rowAxis) &&
         (expr.instrs.size() <= maxInstrs ||
          all <= maxCostPerRoutineCost * inRoutines);
}

/// Whether every factor of a product differs from row to row.
bool hasMatrixPerRow(const Reads &reads, int64_t rowAxis) {
  return llvm::all_of(reads.all, [&](const Read &read) {
    return read.followsRows(rowAxis).has_value();
  });
}

int64_t registersPerValue(const Expr &expr, int64_t lanes,
                          const Machine &machine) {
  return std::max<int64_t>(lanes / lanesPerVector(machine, expr), 1) *
         (isComplex(expr.root().type) ? 2 : 1);
}

/// Four registers are left for the factors.
int64_t maxSums(const Expr &expr, int64_t lanes, const Machine &machine) {
  return (machine.vectorRegisters - 4) /
         registersPerValue(expr, lanes, machine);
}

/// Any other sum, such as a sparse product, is unrolled until there are enough
/// independent ones to hide the latency of an addition.
Unrolling unrollSums(const Stage &stage, const Expr &expr, int64_t rowAxis,
                     int64_t registersPerSum) {
  constexpr int64_t enoughRegisters = 8;
  constexpr size_t maxInstrs = 128;
  int64_t last = std::ssize(stage.shape()) - 1;
  if (last == rowAxis || expr.instrs.size() > maxInstrs)
    return {};
  return {last, std::clamp<int64_t>(enoughRegisters / registersPerSum /
                                        std::ssize(stage.results),
                                    1, stage.shape()[last])};
}

} // namespace

RowLoops chooseRowLoops(const Stage &stage, const MapBody &body,
                        const Reads &reads, int64_t rowAxis, int64_t tileRows,
                        const Machine &machine) {
  const Expr &expr = body.expr;
  ArrayRef<int64_t> shape = stage.shape();
  int64_t oneVector = std::min(tileRows, lanesPerVector(machine, expr));
  int64_t twoVectors = std::min(tileRows, 2 * oneVector);
  bool isProduct = reads.reuseAxis(shape, rowAxis).has_value();
  // A product is two vectors wide, so that each element of the matrix that it
  // loads serves both.
  bool isWide = isProduct ? !hasMatrixPerRow(reads, rowAxis)
                          : takesTwoVectors(expr, reads, rowAxis);
  RowLoops loops{isWide ? twoVectors : oneVector};
  loops.unrolling = chooseUnrolling(body, reads, shape, rowAxis,
                                    maxSums(expr, loops.lanes, machine) /
                                        std::ssize(stage.results));
  if (std::optional<int64_t> axis = wideJoinAxis(stage.maps[0]);
      axis && axis != rowAxis)
    loops.unrolling = {*axis, shape[*axis]};
  if (scalar::hasReduction(expr)) {
    if (!isProduct && loops.unrolling.count == 1)
      loops.unrolling = unrollSums(
          stage, expr, rowAxis, registersPerValue(expr, loops.lanes, machine));
    return loops;
  }

  // The copies of an unrolled body share loads, which must stay in registers.
  // The two vectors then take turns, since they may share a cache line.
  if (isWide && loops.unrolling.count > 1 &&
      2 * std::ssize(reads.all) > machine.vectorRegisters) {
    loops.lanes = oneVector;
    loops.areVectorsInnermost = true;
  }
  return loops;
}

/// A product with few columns has too few sums to hide the latency of its
/// additions, so several share a kernel if all their sums fit in registers.
/// Products with a matrix for each row always do, to share its loads.
int64_t maxPerRowStage(dag::MapOp map, int64_t tileRows,
                       const Machine &machine) {
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  Reads reads(map);
  std::optional<int64_t> axis = reads.reuseAxis(shape, rowAxisOf(map));
  if (axis && hasMatrixPerRow(reads, rowAxisOf(map)))
    return INT64_MAX;
  int64_t lanes = std::min(tileRows, 2 * lanesPerVector(machine, exprOf(map)));
  return maxSums(exprOf(map), lanes, machine) / (axis ? shape[*axis] : 1);
}

} // namespace dagplan::conversion
