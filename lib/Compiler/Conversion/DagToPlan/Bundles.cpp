// Sorts the results of a row group by their type and by how each later group
// reads them. Those that agree are needed together, and so share a bundle.

#include "Bundles.h"

#include <map>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// A vector is made of pieces of four fields. The limit keeps the kernels that
/// copy a bundle short.
constexpr size_t minFields = 4, maxFields = 64;
/// A tile of all the fields must stay in the cache.
constexpr int64_t maxColumns = 256;

/// The groups that read an array, each with whether it gathers. A group that
/// does both is listed twice.
using Readers = SmallVector<std::pair<Operation *, bool>>;

/// Returns the large groups that read `array`, if one of them gathers and all
/// readers can read a bundle. A small group, as for a boundary, hardly matters.
std::optional<Readers> findReaders(Value array) {
  Readers readers;
  for (Operation *user : array.getUsers()) {
    if (!dag::rowAxisMark.of(user))
      return std::nullopt;
    Operation *group = dag::groupOf(user);
    if (group == dag::groupOf(array.getDefiningOp()))
      continue;
    int64_t rows = dag::shapeOf(user->getResult(0))[rowAxisOf(user)];
    for (const Read &read : Reads(cast<dag::MapOp>(user)).all) {
      if (read.array != array)
        continue;
      std::optional<int64_t> axis = read.followsRows(rowAxisOf(user));
      if (axis.value_or(0) != 0 ||
          (!axis && !(read.loops() & dag::axisBit(rowAxisOf(user)))))
        return std::nullopt;
      std::pair reader(group, !axis);
      if (2 * rows >= dag::shapeOf(array)[0] &&
          !llvm::is_contained(readers, reader))
        readers.push_back(reader);
    }
  }
  if (!llvm::is_contained(llvm::make_second_range(readers), true))
    return std::nullopt;
  llvm::sort(readers);
  return readers;
}

} // namespace

void formBundles(ArrayRef<Value> results, Buffers &buffers) {
  using Key = std::pair<const void *, Readers>;
  llvm::MapVector<Key, SmallVector<Value>, std::map<Key, unsigned>> kinds;
  for (Value result : results) {
    Operation *map = result.getDefiningOp();
    if (rowAxisOf(map) == 0 &&
        RowSplit(dag::shapeOf(result), 0).inner <= maxColumns &&
        isFloat(dag::dtypeOf(result)) && !isMaterialized(map) &&
        !dag::placementMark.of(map) && !buffers.findDense(result))
      if (std::optional<Readers> readers = findReaders(result))
        kinds[{result.getType().getAsOpaquePointer(), *readers}].push_back(
            result);
  }
  for (ArrayRef<Value> rest : kinds.values())
    while (rest.size() >= minFields) {
      size_t count = rest.size() / llvm::divideCeil(rest.size(), maxFields);
      buffers.createBundle(rest.take_front(count));
      rest = rest.drop_front(count);
    }
}

} // namespace dagplan::conversion
