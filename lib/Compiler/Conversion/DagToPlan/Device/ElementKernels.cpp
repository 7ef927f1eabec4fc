// Lowers maps that read each other element by element to a GPU kernel with one
// thread, or one warp, for each element.

#include "DeviceKernelBuilder.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Returns the level of the reductions that a warp should divide among its
/// threads, if any. It prefers one that runs along memory, and if there are few
/// elements it takes the longest. Loops of one level never nest, so all threads
/// of the warp reach the end of each together.
std::optional<int64_t> chooseSharedLevel(KernelMaps maps,
                                         const codegen::Gpu &gpu) {
  // A shorter sum does not repay the shuffles that combine the warp's parts.
  constexpr int64_t minExtent = 2 * warpSize;
  bool isSmall = dag::sizeOf(maps[0]->getResult(0)) < gpu.enoughThreads;
  std::optional<int64_t> level;
  std::pair<bool, int64_t> best;
  for (dag::MapOp map : maps) {
    const Expr &expr = exprOf(map);
    Reads reads(map);
    std::vector<bool> isFromArray = dependsOnArrays(expr);
    for (auto [id, instr] : llvm::enumerate(expr.instrs)) {
      // A loop whose bounds come from an array, as a sparse row's do, is mostly
      // short.
      if (instr.op != Opcode::Var || isFromArray[id])
        continue;
      int64_t extent = scalar::constantExtent(expr, id).value_or(minExtent);
      dag::LoopSet bit = dag::levelBit(instr.imm);
      auto endsIn = [&](const Read &read, bool isSummed) {
        return (read.loops() & bit) &&
               bool(read.axes.back().loops & bit) == isSummed;
      };
      bool isAlongMemory =
          llvm::any_of(reads.all, [&](auto &r) { return endsIn(r, true); }) &&
          llvm::none_of(reads.all, [&](auto &r) { return endsIn(r, false); });
      std::pair score{isAlongMemory, extent};
      if (extent >= minExtent && (isAlongMemory || isSmall) && score > best) {
        best = score;
        level = instr.imm;
      }
    }
  }
  return level;
}

/// Thread t takes the terms t, t + 32, ..., and the warp combines its sums.
InstrId reduceByWarp(DeviceKernelBuilder &kernel, const Instr &reduce) {
  scalar::Simplifier &expr = kernel.nest();
  Instr var = expr[reduce.args[0]];
  auto op = Opcode(reduce.imm);
  InstrId lane =
      expr.var(scalar::laneLevel, expr.integer(0), expr.integer(warpSize));
  InstrId first = expr.add(var.args[0], lane);
  InstrId left = expr.binary(
      Opcode::Sub, expr.binary(Opcode::Max, var.args[1], var.args[0]), first);
  InstrId count = expr.binaryWith(
      Opcode::FloorDiv, expr.binaryWith(Opcode::Add, left, warpSize - 1),
      warpSize);
  // A counter that can only be 0 would fold away, and take the loads out of a
  // loop that may have no trips.
  if (expr.rangeOf(count).hi <= 1)
    return expr.make(reduce);
  InstrId iteration = expr.var(var.imm, expr.integer(0), count);
  InstrId term = expr.substitute(reduce.args[1], reduce.args[0],
                                 expr.scaleAdd(iteration, warpSize, first));
  return expr.reduce(op, lane, expr.reduce(op, iteration, term));
}

int64_t firstLongAxis(ArrayRef<int64_t> shape) {
  const auto *axis = llvm::find_if(shape, [](int64_t n) { return n > 1; });
  return axis == shape.end() ? -1 : axis - shape.begin();
}

/// Returns the array's axis whose index moves with the leading axis of the
/// elements, as in a stencil.
std::optional<int64_t> followedAxis(const Read &read, int64_t leadingAxis) {
  int64_t axis = firstLongAxis(dag::shapeOf(read.array));
  if (axis < 0 || leadingAxis < 0 ||
      read.axes[axis].loops != dag::axisBit(leadingAxis))
    return std::nullopt;
  return axis;
}

} // namespace

void lowerByElements(KernelMaps maps, Buffers &buffers,
                     const codegen::Gpu &gpu) {
  ArrayRef<int64_t> shape = dag::shapeOf(maps[0]->getResult(0));
  int64_t leadingAxis = firstLongAxis(shape);
  std::optional<int64_t> sharedLevel = chooseSharedLevel(maps, gpu);
  DeviceKernelBuilder kernel(gpu, llvm::product_of(shape),
                             sharedLevel ? warpSize : 1);
  scalar::Simplifier &expr = kernel.nest();
  InstrId element = kernel.row();
  Indices indices(ArrayRef<InstrId>(expr.unflatten(element, shape)));

  DenseSet<Value> results = findResults(maps);
  DenseMap<Value, InstrId> values;
  for (dag::MapOp map : maps) {
    Reads reads(map);
    const Read *nextRead = reads.all.begin();
    auto translate = [&](const Instr &instr) -> std::optional<InstrId> {
      if (instr.op == Opcode::Index)
        return indices[instr.imm];
      if (instr.op == Opcode::Reduce && scalar::mayReorder(instr) &&
          expr[instr.args[0]].imm == sharedLevel)
        return reduceByWarp(kernel, instr);
      if (!scalar::isRead(instr))
        return kernel.literal(instr);
      const Read &read = *nextRead++;
      if (auto found = values.find(read.array); found != values.end())
        return found->second;
      ArrayRef<int64_t> extents = dag::shapeOf(read.array);
      InstrId offset =
          read.isElementwise
              ? element
              : expr.flatten(indicesOfRead(expr, instr, extents, indices),
                             extents);
      return kernel.read(buffers.dense(read.array), offset,
                         followedAxis(read, leadingAxis));
    };
    InstrId value =
        expr.import(exprOf(map), translate)[exprOf(map).results.front()];
    values[map] = value;
    if (results.contains(map))
      kernel.store(kernel.written(buffers.dense(map), element, leadingAxis),
                   value);
  }
  kernel.closeSweep();
  kernel.finish(maps, buffers);
}

} // namespace dagplan::conversion
