// Packs a group's stages into GPU kernels, and chooses the kind of each.

#include "DeviceGroups.h"

#include "Compiler/Conversion/DagToPlan/Stages.h"
#include "KernelCuts.h"
#include "RowProducts.h"
#include "dagplan/Compiler/Transforms/Fusion/Joins.h"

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

/// Returns the registers that a thread needs, or nothing if no kernel suits.
std::optional<int64_t> lowerKernel(KernelMaps maps, Buffers &buffers,
                                   DeviceOptions options) {
  bool canBeRows = suitsRows(maps);
  bool hasProducts = canBeRows && llvm::any_of(maps, [&](dag::MapOp map) {
                       return matchRowProduct(map, options.gpu).has_value();
                     });
  if (hasProducts || !isElementwise(maps))
    return canBeRows ? lowerByRows(maps, buffers, options) : std::nullopt;
  return lowerByElements(maps, buffers, options.gpu);
}

/// Lowers the maps into a plan that is thrown away, to learn their registers.
int64_t tryKernel(KernelMaps maps, const Machine &machine,
                  DeviceOptions options) {
  OwningOpRef<ModuleOp> plan = ModuleOp::create(maps[0]->getLoc());
  Buffers buffers(*plan->getBody(), machine, /*tileRows=*/0);
  return lowerKernel(maps, buffers, options)
      .value_or(4 * options.gpu.maxRegisters);
}

void lowerInPieces(KernelMaps maps, Buffers &buffers, DeviceOptions options) {
  auto registersOf = [&](KernelMaps piece) {
    return tryKernel(piece, buffers.machine, options);
  };
  for (const MapList &piece :
       cutToFit(maps, registersOf, options.gpu.maxRegisters))
    // One map keeps no values between sweeps, so it always gets a kernel. Going
    // on without one would give wrong numbers.
    if (!lowerKernel(piece, buffers, options))
      llvm::reportFatalInternalError("a map does not fit in a kernel");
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
    // A wide join is unrolled, which would copy any other work in its kernel.
    auto isJoin = [&](size_t k) {
      return wideJoinAxis(rest[k].maps[0]).has_value();
    };
    for (int64_t room = maxKernelInstrs;
         count < rest.size() && room > 0 &&
         (count == 0 || !(isJoin(0) || isJoin(count)));
         ++count)
      for (dag::MapOp map : rest[count].maps) {
        maps.push_back(map);
        room -= countOperations(exprOf(map));
      }
    if (suitsRows(maps) || isElementwise(maps))
      lowerInPieces(maps, buffers, options);
    else
      for (const Stage &stage : rest.take_front(count))
        lowerInPieces(stage.maps, buffers, options);
    rest = rest.drop_front(count);
  }
}

} // namespace dagplan::conversion
