// Packs a group's stages into GPU kernels, and chooses the kind of each.

#include "DeviceGroups.h"

#include "Compiler/Conversion/DagToPlan/Stages.h"
#include "RowProducts.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// The driver's time to assemble a kernel grows faster than the kernel does.
constexpr int64_t maxKernelInstrs = 8192;
/// Longer rows would give too few threads, each with too much to hold.
constexpr int64_t maxDeviceRowElements = 1024;

bool suitsRows(KernelMaps maps) {
  return llvm::all_of(maps, [](dag::MapOp map) {
    std::optional<int64_t> axis = dag::rowAxisMark.valueOf(map);
    return axis && RowSplit(dag::shapeOf(map), *axis).rowElements() <=
                       maxDeviceRowElements;
  });
}

bool isElementwise(KernelMaps maps) {
  DenseSet<Value> inside;
  for (dag::MapOp map : maps) {
    if (dag::shapeOf(map) != dag::shapeOf(maps[0]->getResult(0)))
      return false;
    for (const Read &read : Reads(map).all)
      if (inside.contains(read.array) && !read.isElementwise)
        return false;
    inside.insert(map);
  }
  return true;
}

LogicalResult lowerKernel(KernelMaps maps, Buffers &buffers,
                          DeviceOptions options) {
  bool canBeRows = suitsRows(maps);
  bool hasProducts = canBeRows && llvm::any_of(maps, [&](dag::MapOp map) {
                       return matchRowProduct(map, options.gpu).has_value();
                     });
  if (hasProducts || !isElementwise(maps))
    return canBeRows ? lowerByRows(maps, buffers, options) : failure();
  lowerByElements(maps, buffers, options.gpu);
  return success();
}

} // namespace

DenseSet<Value> findResults(KernelMaps maps) {
  DenseSet<Operation *> inside(maps.begin(), maps.end());
  DenseSet<Value> results;
  for (dag::MapOp map : maps)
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
    SmallVector<dag::MapOp> maps;
    size_t count = 0;
    for (int64_t room = maxKernelInstrs; count < rest.size() && room > 0;
         ++count)
      for (dag::MapOp map : rest[count].maps) {
        maps.push_back(map);
        room -= countOperations(exprOf(map));
      }
    // If the stages do not fit in one kernel, each gets its own.
    if (failed(lowerKernel(maps, buffers, options)))
      for (const Stage &stage : rest.take_front(count))
        // One stage keeps no values between sweeps, so it always fits. Going on
        // without its kernel would give wrong numbers.
        if (failed(lowerKernel(stage.maps, buffers, options)))
          llvm::reportFatalInternalError("a stage does not fit in a kernel");
    rest = rest.drop_front(count);
  }
}

} // namespace dagplan::conversion
