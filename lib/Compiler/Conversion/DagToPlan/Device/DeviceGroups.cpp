#include "DeviceGroups.h"

#include "Compiler/Conversion/DagToPlan/Stages.h"
#include "Products.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// The driver's time to assemble a kernel grows faster than the kernel does.
constexpr int64_t maxKernelInstrs = 8192;
/// Longer rows give too few threads, each with too much to hold.
constexpr int64_t maxDeviceRowElements = 1024;

bool suitsRows(Piece piece) {
  return llvm::all_of(piece, [](dag::MapOp map) {
    std::optional<int64_t> axis = dag::rowAxisMark.valueOf(map);
    return axis && RowSplit(dag::shapeOf(map), *axis).rowElements() <=
                       maxDeviceRowElements;
  });
}

bool isElementwise(Piece piece) {
  DenseSet<Value> inside;
  for (dag::MapOp map : piece) {
    if (dag::shapeOf(map) != dag::shapeOf(piece[0]->getResult(0)))
      return false;
    for (const Read &read : Reads(map).all)
      if (inside.contains(read.array) && !read.isElementwise)
        return false;
    inside.insert(map);
  }
  return true;
}

LogicalResult lowerPiece(Piece piece, Buffers &buffers, DeviceOptions options) {
  bool canBeRows = suitsRows(piece);
  bool hasProducts = canBeRows && llvm::any_of(piece, [&](dag::MapOp map) {
                       return matchRowProduct(map, options.gpu).has_value();
                     });
  if (hasProducts || !isElementwise(piece))
    return canBeRows ? lowerByRows(piece, buffers, options) : failure();
  lowerByElements(piece, buffers, options.gpu);
  return success();
}

} // namespace

DenseSet<Value> findResults(Piece piece) {
  DenseSet<Operation *> inside(piece.begin(), piece.end());
  DenseSet<Value> results;
  for (dag::MapOp map : piece)
    if (isMaterialized(map) || map->use_empty() ||
        llvm::any_of(map->getUsers(),
                     [&](Operation *user) { return !inside.contains(user); }))
      results.insert(map);
  return results;
}

void lowerDeviceGroup(ArrayRef<dag::MapOp> group, Buffers &buffers,
                      DeviceOptions options) {
  std::vector<Stage> stages = cutIntoStages(group);
  for (ArrayRef<Stage> rest = stages; !rest.empty();) {
    SmallVector<dag::MapOp> piece;
    size_t count = 0;
    for (int64_t room = maxKernelInstrs; count < rest.size() && room > 0;
         ++count)
      for (dag::MapOp map : rest[count].maps) {
        piece.push_back(map);
        room -= countOperations(exprOf(map));
      }
    // A stage by itself is elementwise or a product, and cannot fail.
    if (failed(lowerPiece(piece, buffers, options)))
      for (const Stage &stage : rest.take_front(count))
        (void)lowerPiece(stage.maps, buffers, options);
    rest = rest.drop_front(count);
  }
}

} // namespace dagplan::conversion
