// Lowers maps that read each other element by element to a GPU kernel, in which
// a thread takes one element or a few, or a warp takes one.

#include "DeviceKernelBuilder.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Joins.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Guesses the mean length of a loop whose bounds come from an array, as those
/// of a sparse row do. The rows share the entries of the first vector that it
/// reads.
int64_t meanTrips(const Reads &reads, ArrayRef<int64_t> shape,
                  dag::LoopSet loop) {
  int64_t entries = 0;
  for (const Read &read : reads.all)
    if (read.axes.size() == 1 && (read.loops() & loop))
      entries = entries ? entries : dag::sizeOf(read.array);
  for (auto [axis, extent] : llvm::enumerate(shape))
    if (reads.boundLoops & dag::axisBit(int64_t(axis)))
      entries /= extent;
  return entries;
}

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
      if (instr.op != Opcode::Var)
        continue;
      dag::LoopSet bit = dag::levelBit(instr.imm);
      int64_t extent =
          isFromArray[id]
              ? meanTrips(reads, dag::shapeOf(map), bit)
              : scalar::constantExtent(expr, id).value_or(minExtent);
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

/// The consecutive positions along one axis that each thread takes.
struct Strip {
  int64_t axis = 0, length = 1;
};

/// A wide join is unrolled along its axis, so that no branch remains. A large
/// stencil is unrolled across its planes. A thread then reads the neighbouring
/// planes from its own cache, and computes its place in them once.
Strip chooseStrip(KernelMaps maps, const codegen::Gpu &gpu) {
  constexpr int64_t maxPlanes = 4, maxOperations = 1024;
  ArrayRef<int64_t> shape = dag::shapeOf(maps[0]->getResult(0));
  if (std::optional<int64_t> axis = wideJoinAxis(maps[0]);
      axis && maps.size() == 1)
    return {*axis, shape[*axis]};
  int64_t axis = firstLongAxis(shape), size = llvm::product_of(shape);
  if (axis < 0 || size / shape[axis] < gpu.blockThreads)
    return {};
  int64_t operations = 1;
  bool isStencil = false;
  DenseMap<Value, int> readsOf;
  for (dag::MapOp map : maps) {
    if (scalar::hasReduction(exprOf(map)))
      return {};
    operations += countOperations(exprOf(map));
    for (const Read &read : Reads(map).all)
      if (std::optional<int64_t> own = followedAxis(read, axis))
        isStencil |= !read.axes[*own].isPlain && ++readsOf[read.array] > 1;
  }
  int64_t planes = std::min({maxPlanes, shape[axis], maxOperations / operations,
                             size / (2 * gpu.enoughThreads)});
  return isStencil && planes > 1 ? Strip{axis, planes} : Strip{};
}

/// Computes all maps at `indices`, which have this offset, and stores the
/// results.
void lowerElement(KernelMaps maps, Buffers &buffers,
                  DeviceKernelBuilder &kernel, ArrayRef<InstrId> indices,
                  InstrId element, std::optional<int64_t> sharedLevel) {
  scalar::Simplifier &expr = kernel.nest();
  int64_t leadingAxis = firstLongAxis(dag::shapeOf(maps[0]->getResult(0)));
  DenseSet<Value> results = findResults(maps);
  DenseMap<Value, InstrId> values;
  for (dag::MapOp map : maps) {
    Reads reads(map);
    auto translate = [&](InstrId id,
                         const Instr &instr) -> std::optional<InstrId> {
      if (instr.op == Opcode::Index)
        return indices[instr.imm];
      if (instr.op == Opcode::Reduce && scalar::mayReorder(instr) &&
          expr[instr.args[0]].imm == sharedLevel)
        return reduceByWarp(kernel, instr);
      if (!scalar::isRead(instr))
        return kernel.literal(instr);
      const Read &read = readAt(reads, id);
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
    InstrId value = expr.importResults(exprOf(map), translate).front();
    values[map] = value;
    if (results.contains(map))
      kernel.store(kernel.written(buffers.dense(map), element, leadingAxis),
                   value);
  }
}

} // namespace

int64_t lowerByElements(KernelMaps maps, Buffers &buffers,
                        const codegen::Gpu &gpu) {
  ArrayRef<int64_t> shape = dag::shapeOf(maps[0]->getResult(0));
  std::optional<int64_t> sharedLevel = chooseSharedLevel(maps, gpu);
  auto [axis, length] = chooseStrip(maps, gpu);
  Shape strips(shape);
  if (length > 1)
    strips[axis] = llvm::divideCeilSigned(shape[axis], length);
  // The indices of a strip hold the extents anyway.
  DeviceKernelBuilder kernel(gpu, llvm::product_of(strips),
                             sharedLevel ? warpSize : 1,
                             /*knowsExtents=*/length > 1);
  scalar::Simplifier &expr = kernel.nest();
  InstrId element = kernel.row();
  Indices indices(std::max<int64_t>(firstLongAxis(shape), 0), expr.integer(0));
  indices.append(
      expr.unflatten(element, ArrayRef(strips).drop_front(indices.size())));
  // The last strip overlaps the one before, and stores the same values again.
  InstrId first =
      length == 1
          ? 0
          : expr.binaryWith(Opcode::Min,
                            expr.binaryWith(Opcode::Mul, indices[axis], length),
                            shape[axis] - length);
  for (int64_t k = 0; k < length; ++k) {
    if (length > 1) {
      indices[axis] = expr.binaryWith(Opcode::Add, first, k);
      element = expr.flatten(indices, shape);
    }
    lowerElement(maps, buffers, kernel, indices, element, sharedLevel);
  }
  kernel.closeSweep();
  return kernel.finish(maps, buffers);
}

} // namespace dagplan::conversion
