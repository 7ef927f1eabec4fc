// Chooses a row axis from the map's shape and from how its reductions read.

#include "RowAxes.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// From this length on, an axis fills vectors well by itself.
constexpr int64_t longAxis = 32;

int64_t longest(ArrayRef<int64_t> shape) {
  return llvm::max_element(shape) - shape.begin();
}

bool reducesAlongLongRows(const Reads &reads) {
  return llvm::any_of(reads.all, [](const Read &read) {
    return !read.axes.empty() && read.axes.back().isPlain &&
           read.axes.back().loops >= dag::levelBit(0) &&
           dag::shapeOf(read.array).back() >= longAxis;
  });
}

std::optional<int64_t> preferredAxis(ArrayRef<int64_t> shape,
                                     const Reads &reads) {
  // Axis 0 wins over a last axis that is only a little longer, so that a small
  // part of a mesh gets the kernels of a large one.
  int64_t rows = shape.size() == 1 ? 0 : longest(shape.drop_back());
  int64_t productRows = shape.back() > std::max(longAxis, 2 * shape[rows])
                            ? longest(shape)
                            : rows;
  // The result of dagplan-block-products has its panels on the last axis and
  // its rows on the first.
  if (shape.size() == 4 && shape[0] >= longAxis &&
      reads.reuseAxis(shape, 0) == 3)
    return 0;
  if (reads.reuseAxis(shape, productRows))
    return productRows;
  if (reducesAlongLongRows(reads))
    return std::nullopt;
  if (shape.size() == 1) {
    bool readsNarrowRows = llvm::any_of(reads.all, [](const Read &read) {
      return read.followsRows(0) &&
             *read.followsRows(0) + 1 < std::ssize(read.axes);
    });
    return readsNarrowRows ? std::optional(rows) : std::nullopt;
  }
  if (shape.back() >= 8 * longAxis ||
      (shape.back() >= longAxis && shape[rows] < 4 * shape.back()) ||
      llvm::product_of(shape) / shape[rows] > maxRowElements / 8)
    return std::nullopt;
  return rows;
}

} // namespace

std::optional<int64_t> chooseRowAxis(dag::MapOp map, const Reads &reads,
                                     std::optional<int64_t> wanted) {
  ArrayRef<int64_t> shape = dag::shapeOf(map);
  // The lanes of a vector must agree on the trips of every loop.
  if (shape.empty() || shape.size() > dag::maxRowRank ||
      dag::sizeOf(map) == 0 || reads.boundLoops != 0)
    return std::nullopt;
  auto fits = [&](std::optional<int64_t> axis) {
    return axis && shape[*axis] > 1 &&
           dag::sizeOf(map) / shape[*axis] <= maxRowElements;
  };
  if (fits(wanted) && llvm::all_of(reads.all, [&](const Read &read) {
        return !(read.loops() & dag::axisBit(*wanted)) ||
               read.followsRows(*wanted) || shape.back() < longAxis;
      }))
    return wanted;
  std::optional<int64_t> preferred = preferredAxis(shape, reads);
  return fits(preferred) ? preferred : std::nullopt;
}

} // namespace dagplan::fusion
