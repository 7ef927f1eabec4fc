// Chooses the axis of a dense group's lines from its shape, and the size of its
// tiles from its cost.

#include "DenseTiling.h"

#include "KernelBuilder.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Components.h"
#include "dagplan/Compiler/Transforms/Fusion/Joins.h"

#include <bit>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Whether the map's reductions only step from one line along `axis` to
/// another, as a sum over the first axis does.
bool sumsAcrossLines(dag::MapOp map, int64_t axis) {
  Reads reads(map);
  return reads.boundLoops >> axis == 0 &&
         llvm::all_of(reads.all, [&](const Read &read) {
           std::optional<int64_t> own = read.axisFollowing(dag::axisBit(axis));
           return !read.isInReduction() ||
                  (own && llvm::product_of(
                              dag::shapeOf(read.array).drop_front(*own + 1)) <=
                              maxComponents);
         });
}

/// Returns the number of leading axes that are not unrolled.
size_t countLoopedAxes(ArrayRef<dag::MapOp> group, ArrayRef<int64_t> shape) {
  if (std::optional<int64_t> joined = wideJoinAxis(group[0]);
      joined && llvm::all_of(group, [&](dag::MapOp map) {
        return wideJoinAxis(map) == joined;
      }))
    return *joined;
  std::optional<int64_t> axis = axisBeforeComponents(shape);
  if (!axis)
    return shape.size();
  // This bounds the size of the unrolled code, and so the time to compile it.
  constexpr int64_t maxInstrs = 8192;
  int64_t instrs = 0;
  for (dag::MapOp map : group) {
    if (scalar::hasReduction(exprOf(map)) && !sumsAcrossLines(map, *axis))
      return shape.size();
    instrs += llvm::count_if(exprOf(map).instrs, [](const Instr &instr) {
      return !instr.args.empty();
    });
  }
  return instrs * llvm::product_of(shape.drop_front(*axis + 1)) <= maxInstrs
             ? *axis + 1
             : shape.size();
}

/// Returns the first of several last axes that can be one line, if the last
/// alone is short.
std::optional<int64_t> findJointAxes(ArrayRef<dag::MapOp> group,
                                     ArrayRef<int64_t> shape) {
  constexpr int64_t minLength = 16, fullLength = 128;
  std::optional<int64_t> first;
  int64_t length = 1;
  for (int64_t axis = std::ssize(shape); axis-- > 0 && length < fullLength;) {
    bool isLast = length == 1;
    length *= shape[axis];
    if (isLast || length < minLength)
      continue;
    // The lanes of a vector must agree on the trips of every loop.
    if (!llvm::all_of(group, [&](dag::MapOp map) {
          return !wideJoinAxis(map) && Reads(map).boundLoops >> axis == 0 &&
                 treatsComponentsAlike(exprOf(map), map.getInputs(), shape,
                                       axis);
        }))
      break;
    first = axis;
  }
  return first;
}

/// Returns the other axis than `axis` along which much of what the group reads
/// lies in memory.
std::optional<int64_t> findTransposedAxis(ArrayRef<dag::MapOp> group,
                                          int64_t axis,
                                          const Machine &machine) {
  constexpr int64_t minExtent = 16;
  ArrayRef<int64_t> shape = dag::shapeOf(group[0]->getResult(0));
  std::optional<int64_t> across;
  llvm::SmallDenseSet<Value> straight, transposed;
  for (dag::MapOp map : group) {
    if (scalar::hasReduction(exprOf(map)))
      return std::nullopt;
    for (const Read &read : Reads(map).all) {
      if (dag::sizeOf(read.array) < machine.caches.residentElements() ||
          !(read.loops() & dag::axisBit(axis)) ||
          read.array.getDefiningOp()->getParentOp() == map->getParentOp())
        continue;
      dag::LoopSet last = read.axes.back().loops;
      int64_t other = std::countr_zero(last);
      bool isAcross = std::has_single_bit(last) && other < axis &&
                      shape[other] >= minExtent &&
                      across.value_or(other) == other;
      if (isAcross)
        across = other;
      (isAcross ? transposed : straight).insert(read.array);
    }
  }
  return shape[axis] >= minExtent && straight.size() <= 2 * transposed.size()
             ? across
             : std::nullopt;
}

} // namespace

bool treatsComponentsAlike(const Expr &expr, ValueRange operands,
                           ArrayRef<int64_t> shape, int64_t axis) {
  ArrayRef<int64_t> extents = shape.drop_front(axis + 1);
  auto readsOwnComponent = [&](const Instr &read) {
    if (read.args.size() <= extents.size() ||
        dag::shapeOf(operands[read.imm]).take_back(extents.size()) != extents)
      return false;
    auto last = ArrayRef(read.args).take_back(extents.size() + 1);
    return shiftOf(expr, last[0], axis) &&
           llvm::all_of(llvm::seq(std::ssize(extents)), [&](int64_t k) {
             return extents[k] == 1 ||
                    shiftOf(expr, last[k + 1], axis + k + 1) == 0;
           });
  };
  auto broadcastsInPart = [&](const Instr &read) {
    auto own = dag::shapeOf(operands[read.imm]).take_back(extents.size() + 1);
    return own != shape.drop_front(axis) && llvm::product_of(own) > 1;
  };
  std::vector<bool> differs;
  for (const Instr &instr : expr.instrs) {
    ArrayRef<InstrId> args = instr.args;
    if (instr.op == Opcode::At && readsOwnComponent(instr))
      args = args.drop_back(extents.size() + 1);
    differs.push_back(
        (instr.op == Opcode::Index && instr.imm >= axis) ||
        (instr.op == Opcode::Operand && broadcastsInPart(instr)) ||
        llvm::any_of(args, [&](InstrId arg) { return differs[arg]; }));
  }
  return llvm::none_of(expr.results, [&](InstrId id) { return differs[id]; });
}

int64_t widestItem(const Expr &expr) {
  std::vector<bool> isFromArray = dependsOnArrays(expr);
  int64_t ofFloats = 0, ofData = 0;
  for (auto [id, instr] : llvm::enumerate(expr.instrs)) {
    int64_t bytes = itemSize(realType(instr.type));
    if (isInexact(instr.type))
      ofFloats = std::max(ofFloats, bytes);
    if (isFromArray[id] || id == expr.results.back())
      ofData = std::max(ofData, bytes);
  }
  return ofFloats > 0 ? ofFloats : ofData;
}

DenseTiling::DenseTiling(ArrayRef<dag::MapOp> group, const Machine &machine,
                         bool mayBeFlat)
    : isFlat(mayBeFlat) {
  double cost = 1;
  int64_t itemBytes = 1;
  for (dag::MapOp map : group) {
    cost += scalar::Scopes(exprOf(map)).cost();
    isFlat &= Reads(map).isShapeless;
    itemBytes = std::max(itemBytes, widestItem(exprOf(map)));
  }
  // A tile of one array takes at most half of the first level of the cache.
  double maxElements =
      double(machine.caches.level1Bytes) / 2 / double(itemBytes);
  ArrayRef<int64_t> shape = dag::shapeOf(group[0]->getResult(0));
  int64_t size = llvm::product_of(shape);
  assert(size > 0 && "an empty group is not lowered to kernels");
  // A wavefront, whose groups are never flat, needs the axes as they are.
  std::optional<int64_t> joint =
      mayBeFlat && !isFlat ? findJointAxes(group, shape) : std::nullopt;
  joinsAxes = joint.has_value();
  if (!isFlat && !joinsAxes)
    shape = shape.take_front(countLoopedAxes(group, shape));
  components = size / llvm::product_of(shape);
  while (!shape.empty() && shape.back() == 1)
    shape = shape.drop_back();
  axis = joint.value_or(std::ssize(shape) - 1);
  length = isFlat || shape.empty() ? size / components
                                   : llvm::product_of(shape.drop_front(axis));
  lines = size / components / length;
  // A segment of a long line fills the widest vectors that a kernel uses. The
  // shift bounds the number of tiles, however large the array is.
  double minPositions = length >= 512 ? 64 : 8;
  double positions =
      std::min(machine.costs.tile / cost, maxElements) / double(components);
  segments.length = static_cast<int64_t>(std::bit_ceil(std::max<uint64_t>(
      uint64_t(std::max(positions, minPositions)), size >> 28)));
  segments.count = std::max<int64_t>(length / segments.length, 1);
  linesPerTile = std::clamp<int64_t>(segments.length / length, 1, lines);
  linesPerRun = lines;
  if (!isFlat && !joinsAxes && components == 1 && axis > 0)
    across = findTransposedAxis(group, axis, machine);
  if (across) {
    constexpr int64_t blockLines = 32, blockPositions = 128;
    linesPerRun = shape[*across];
    linesPerTile = std::min(blockLines, linesPerRun);
    segments.length = std::max<int64_t>(
        blockPositions, int64_t(std::bit_ceil(uint64_t(size >> 28))));
    segments.count = std::max<int64_t>(length / segments.length, 1);
  }
}

DenseTiling DenseTiling::byElements() const {
  DenseTiling same = *this;
  same.length *= components;
  same.segments.length *= components;
  same.components = 1;
  return same;
}

} // namespace dagplan::conversion
