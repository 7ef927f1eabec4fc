// Chooses a row axis from the map's shape and from how its reductions read.

#include "RowAxes.h"

#include "dagplan/Compiler/Transforms/Fusion/Components.h"
#include "dagplan/Compiler/Transforms/Fusion/Grids.h"
#include "dagplan/Compiler/Transforms/Fusion/Joins.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// From this length on, an axis fills vectors well by itself.
constexpr int64_t longAxis = 32;

int64_t longest(ArrayRef<int64_t> shape) {
  return llvm::max_element(shape) - shape.begin();
}

bool reducesAlongLongRows(const Reads &reads) {
  return llvm::any_of(reads.all,
                      [](const Read &read) { return read.run >= longAxis; });
}

/// Drops the last axis of a grid if it is only there to broadcast.
ArrayRef<int64_t> withoutUnitAxis(ArrayRef<int64_t> shape) {
  return shape.size() > 2 && shape.back() == 1 && shape.end()[-2] >= longAxis &&
                 *llvm::max_element(shape.drop_back(2)) >= longAxis / 2
             ? shape.drop_back()
             : shape;
}

/// Whether the array is a grid with a long last axis, apart from the few
/// components that each point may have.
bool isGridOfLongLines(ArrayRef<int64_t> shape) {
  shape = withoutUnitAxis(shape);
  if (std::optional<int64_t> axis = axisBeforeComponents(shape);
      axis && *axis > 0 &&
      *llvm::max_element(shape.take_front(*axis)) >= longAxis)
    shape = shape.take_front(*axis + 1);
  return shape.back() >= 8 * longAxis ||
         (shape.back() >= longAxis &&
          *llvm::max_element(shape.drop_back()) < 4 * shape.back());
}

/// Whether the last two axes are short, but can be taken as one that fills
/// vectors, because each read follows both or neither.
bool hasJointLastAxes(ArrayRef<int64_t> shape, const Reads &reads) {
  int64_t last = std::ssize(shape) - 1;
  if (last < 2 || shape[last - 1] >= longAxis ||
      shape[last - 1] * shape[last] < longAxis)
    return false;
  return llvm::all_of(reads.all, [&](const Read &read) {
    int64_t own = std::ssize(read.axes) - 1;
    if (read.followsRows(last) == own && read.followsRows(last - 1) == own - 1)
      return true;
    return read.loops() >> (last - 1) == 0;
  });
}

std::optional<int64_t> preferredAxis(const Expr &expr, ArrayRef<int64_t> shape,
                                     const Reads &reads) {
  // Axis 0 wins over a last axis that is only a little longer, so that a small
  // part of a mesh gets the kernels of a large one.
  int64_t rows = shape.size() == 1 ? 0 : longest(shape.drop_back());
  int64_t productRows = shape.back() > std::max(longAxis, 2 * shape[rows])
                            ? longest(shape)
                            : rows;
  if (reads.reuseAxis(shape, productRows))
    return productRows;
  if (shape.size() > 1 && looksUpColumns(expr, reads, rows))
    return rows;
  if (reducesAlongLongRows(reads))
    return std::nullopt;
  if (shape.size() == 1) {
    bool readsNarrowRows = llvm::any_of(reads.all, [](const Read &read) {
      return read.followsRows(0) &&
             *read.followsRows(0) + 1 < std::ssize(read.axes);
    });
    return readsNarrowRows ? std::optional(rows) : std::nullopt;
  }
  if (isGridOfLongLines(shape) ||
      llvm::product_of(shape) / shape[rows] > maxRowElements / 8)
    return std::nullopt;
  return rows;
}

} // namespace

bool looksUpColumns(const Expr &expr, const Reads &reads, int64_t rowAxis) {
  return llvm::any_of(reads.all, [&](const Read &read) {
    if (!read.followsRows(rowAxis) || read.axes.back().loops < dag::levelBit(0))
      return false;
    const Instr &column = expr[expr[read.id].args.back()];
    return column.op == Opcode::Cast && scalar::isRead(expr[column.args[0]]);
  });
}

std::optional<int64_t> chooseRowAxis(dag::MapOp map, const Reads &reads,
                                     RowWish wish) {
  std::optional<int64_t> wanted = wish.axis;
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  // The lanes of a vector must agree on the trips of every loop.
  if (shape.empty() || shape.size() > dag::maxRowRank ||
      dag::sizeOf(map) == 0 || reads.boundLoops != 0)
    return std::nullopt;
  std::optional<int64_t> joined = wideJoinAxis(map);
  auto fits = [&](std::optional<int64_t> axis) {
    return axis && axis != joined && shape[*axis] > 1 &&
           dag::sizeOf(map) / shape[*axis] <= maxRowElements;
  };
  // The rows of a grid of long lines are in no row group, and transposing them
  // would cost more than their reduction.
  bool reducesLines =
      !wish.isOfProduct && llvm::any_of(reads.all, [](const Read &read) {
        return read.run >= 8 * longAxis;
      });
  if (fits(wanted) && (!reducesLines || reads.reuseAxis(shape, *wanted)) &&
      llvm::all_of(reads.all, [&](const Read &read) {
        return !(read.loops() & dag::axisBit(*wanted)) ||
               read.followsRows(*wanted) || shape.back() < longAxis;
      }))
    return wanted;
  std::optional<int64_t> preferred = preferredAxis(exprOf(map), shape, reads);
  return fits(preferred) ? preferred : std::nullopt;
}

bool shiftsRows(dag::MapOp map, const Reads &reads, int64_t axis) {
  constexpr int64_t maxHalo = 16;
  const Expr &expr = exprOf(map);
  for (const Read &read : reads.all) {
    if (read.followsRows(axis))
      continue;
    for (auto [index, extent] :
         llvm::zip(expr[read.id].args, dag::shapeOf(read.array)))
      if (const Instr &base = withoutShifts(expr, index);
          base.op == Opcode::Index && base.imm == axis &&
          std::abs(extent - dag::shapeOf(map)[axis]) <= maxHalo)
        return true;
  }
  return false;
}

bool takesShortRows(dag::MapOp map, const Reads &reads) {
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  return shape.size() == 2 && axisBeforeComponents(shape) &&
         llvm::all_of(reads.all, [](const Read &read) {
           return !read.isInReduction() &&
                  (!(read.loops() & dag::axisBit(1)) ||
                   read.followsRows(1) == std::ssize(read.axes) - 1);
         });
}

bool reducesInputOnce(dag::MapOp map, const Reads &reads) {
  dag::LoopSet axes = 0;
  for (auto [axis, extent] : llvm::enumerate(dag::shapeOf(map)))
    axes |= extent > 1 ? dag::axisBit(int64_t(axis)) : 0;
  auto fillsVectors = [](const Read &read) {
    // Nested reductions over the last axes become one.
    int64_t joined = 1;
    for (auto [axis, extent] :
         llvm::reverse(llvm::zip_equal(read.axes, dag::shapeOf(read.array)))) {
      if (!axis.isPlain || axis.loops < dag::levelBit(0))
        break;
      joined *= extent;
    }
    return std::max(read.run, joined) >= longAxis / 2;
  };
  auto isReadOnce = [&](const Read &read) {
    return read.isInReduction() && (read.loops() & axes) == axes &&
           read.array.getDefiningOp<dag::InputOp>();
  };
  return llvm::any_of(reads.all, isReadOnce) &&
         llvm::all_of(reads.all, [&](const Read &read) {
           return !read.isInReduction() || fillsVectors(read);
         });
}

bool readsAlongLines(dag::MapOp map, const Reads &reads,
                     const codegen::Caches &caches) {
  // Up to a stride of 4, a vector is made of a few loads and shuffles. Beyond
  // that each lane is loaded alone, which is hidden if memory is the limit.
  int64_t maxStride =
      dag::sizeOf(map) * itemSize(dag::dtypeOf(map)) < 16 * caches.level2Bytes
          ? 4
          : 9;
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  if (hasJointLastAxes(shape, reads) && !wideJoinAxis(map))
    return true;
  shape = withoutUnitAxis(shape);
  int64_t axis = axisBeforeComponents(shape).value_or(std::ssize(shape) - 1);
  // A row of a grid holds a whole plane, which is dear to transpose, so shorter
  // lines will do there.
  bool isGrid = llvm::count_if(shape, [](int64_t extent) {
                  return extent >= 2 * longAxis;
                }) > 1;
  if (shape[axis] < longAxis / (isGrid ? 4 : 2) || wideJoinAxis(map) ||
      llvm::product_of(shape.drop_front(axis + 1)) > maxStride)
    return false;
  const Expr &expr = exprOf(map);
  std::vector<bool> isFromArray;
  for (const Instr &instr : expr.instrs)
    isFromArray.push_back(scalar::isRead(instr) ||
                          llvm::any_of(instr.args, [&](InstrId arg) {
                            return isFromArray[arg];
                          }));
  return llvm::all_of(reads.all, [&](const Read &read) {
    ArrayRef<int64_t> extents = dag::shapeOf(read.array);
    // A reduction that reads a value for several results is a product.
    if (read.isInReduction() && !(read.loops() & dag::axisBit(axis)))
      return false;
    for (auto [own, index] : llvm::enumerate(read.axes))
      if ((index.loops & dag::axisBit(axis)) &&
          (llvm::product_of(extents.drop_front(own + 1)) > maxStride ||
           (!index.isPlain && isFromArray[expr[read.id].args[own]])))
        return false;
    return true;
  });
}

} // namespace dagplan::fusion
