// Cuts an axis into stretches in which no test, clamp or remainder changes its
// behaviour. Within each, a stencil's index is the element's plus a constant.

#include "Shifts.h"

#include "LoopPeeling.h"
#include "dagplan/Compiler/Transforms/Fusion/Grids.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Returns the shift of `index` into an axis of this extent, for the elements
/// whose own index along `axis` is in `stretch`.
Shift measureShift(const Expr &expr, InstrId index, int64_t axis,
                   Interval stretch, int64_t extent) {
  Shift shift;
  if (std::optional<int64_t> constant = shiftOf(expr, index, axis))
    shift = {*constant, *constant};
  else if (expr[index].op == Opcode::Const)
    shift = {expr[index].imm - stretch.hi + 1, expr[index].imm - stretch.lo};
  else
    return {.isNear = false};
  int64_t around =
      llvm::divideFloorSigned(shift.lo + extent / 2, extent) * extent;
  shift = {shift.lo - around, shift.hi - around, around != 0};
  // All distances within this one differ modulo the extent.
  int64_t maxDistance = std::min(extent, minGridExtent) / 2 - 1;
  shift.isNear = shift.lo >= -maxDistance && shift.hi <= maxDistance;
  return shift;
}

} // namespace

std::optional<int64_t> axisOf(GridCut cut, ArrayRef<int64_t> shape) {
  // An array without planes of its own can still follow those of a grid.
  auto isLong = [](int64_t extent) { return extent >= minGridExtent; };
  int64_t first =
      planeAxisOf(shape).value_or(llvm::find_if(shape, isLong) - shape.begin());
  // Strips of a short axis pay only in a grid that has few planes too.
  if (first + cut >= std::ssize(shape) ||
      shape[first + cut] <
          (isLong(shape[first]) ? minGridExtent : minCutExtent))
    return std::nullopt;
  return first + cut;
}

DenseMap<InstrId, Shift> findShifts(const MapBody &body,
                                    ArrayRef<int64_t> shape, GridCut cut) {
  constexpr size_t maxStretches = 32;
  int64_t axis = *axisOf(cut, shape);
  DenseMap<InstrId, Shift> shifts;
  SmallVector<Interval> stretches{{0, shape[axis]}};
  for (size_t next = 0; next < stretches.size(); ++next) {
    Interval stretch = stretches[next];
    MapBuilder scalars(shape);
    scalars.setAxisRange(axis, {stretch.lo, stretch.hi - 1});
    SmallVector<std::pair<InstrId, int64_t>> readsAndExtents;
    SmallVector<InstrId> indices;
    auto record = [&](InstrId id, const Instr &read) -> std::optional<InstrId> {
      if (read.op != Opcode::At)
        return std::nullopt;
      ArrayRef<int64_t> extents = dag::shapeOf(body.operands[read.imm]);
      if (std::optional<int64_t> own = axisOf(cut, extents)) {
        readsAndExtents.emplace_back(id, extents[*own]);
        indices.push_back(read.args[*own]);
      } else {
        shifts[id].isNear = false;
      }
      return std::nullopt;
    };
    SmallVector<InstrId> results = scalars.importResults(body.expr, record);
    indices.append(results);
    Expr expr = scalars.finish(indices);

    SmallVector<int64_t> breaks = findBreaks(expr, axis, stretch);
    breaks.append({stretch.lo, stretch.hi});
    llvm::sort(breaks);
    breaks.erase(llvm::unique(breaks), breaks.end());
    if (breaks.size() > 2 && stretches.size() + breaks.size() <= maxStretches) {
      for (auto [lo, hi] : llvm::zip(breaks, llvm::drop_begin(breaks)))
        stretches.push_back({lo, hi});
      continue;
    }
    for (auto [read, index] : llvm::zip(readsAndExtents, expr.results))
      shifts[read.first].include(
          measureShift(expr, index, axis, stretch, read.second));
  }
  return shifts;
}

} // namespace dagplan::conversion
