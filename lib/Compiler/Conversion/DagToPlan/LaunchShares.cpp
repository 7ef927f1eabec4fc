// Estimates the time of each map of a launch from its arithmetic and from the
// elements that it moves. Only the proportions within one launch matter,
// because a profile measures the launches.

#include "LaunchShares.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Dialect/Dag/NodeShares.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Returns the time for one element, in additions.
double timeOfElement(const Expr &expr) {
  // A gather loads each lane of a vector alone.
  constexpr double gatherCost = 16;
  scalar::Scopes scopes(expr);
  SmallVector<bool, 32> isLoaded;
  double time = 1;
  for (auto [id, instr] : llvm::enumerate(expr.instrs)) {
    bool hasLoadedArg =
        llvm::any_of(instr.args, [&](InstrId arg) { return isLoaded[arg]; });
    isLoaded.push_back(hasLoadedArg || scalar::isRead(instr));
    // The arithmetic of indices mostly leaves the inner loop, and a plain read
    // is charged as a move.
    if (hasLoadedArg)
      time +=
          scopes.tripsOf(id) *
          (instr.op == Opcode::At ? gatherCost : double(scalar::costOf(instr)));
  }
  return time;
}

} // namespace

void shareLaunch(plan::LaunchOp launch, ArrayRef<dag::MapOp> maps,
                 const Machine &machine) {
  // In a CPU's group of rows, other launches move the arrays to and from
  // memory.
  bool usesScratch = !machine.gpu && dag::rowAxisMark.of(maps[0]);
  auto timeToMove = [&](Value array, int64_t elements, double viaMemory) {
    bool isCached =
        usesScratch || dag::sizeOf(array) < machine.caches.residentElements();
    return double(elements) * double(itemSize(dag::dtypeOf(array))) / 8 *
           (isCached ? machine.costs.tileStore : viaMemory);
  };
  llvm::SmallDenseSet<Operation *, 32> members(maps.begin(), maps.end());
  llvm::SmallDenseMap<Value, int, 32> readers;
  for (dag::MapOp map : maps)
    for (Value input : map.getInputs())
      if (!members.contains(input.getDefiningOp()))
        ++readers[input];

  dag::NodeShares shares;
  llvm::SmallDenseMap<Attribute, double, 32> times;
  for (dag::MapOp map : maps) {
    auto [known, isNew] = times.try_emplace(map.getExprAttr());
    if (isNew)
      known->second = timeOfElement(exprOf(map));
    int64_t size = dag::sizeOf(map);
    double time = known->second * double(size);
    for (Value input : map.getInputs())
      if (int count = readers.lookup(input))
        time += timeToMove(input, std::min(size, dag::sizeOf(input)),
                           machine.costs.read) /
                count;
    if (llvm::any_of(map->getUsers(),
                     [&](Operation *user) { return !members.contains(user); }))
      time += timeToMove(map, size, machine.costs.write);
    shares.add(map.getLoc(), std::max(time, 1.0));
  }
  launch->setLoc(shares.attachTo(launch.getLoc(), /*maxNodes=*/SIZE_MAX));
}

void shareLoads(plan::GroupOp group, ArrayRef<dag::MapOp> maps) {
  auto loads = llvm::filter_to_vector(
      group.getOps<plan::LaunchOp>(), [](plan::LaunchOp launch) {
        auto transpose =
            dyn_cast<plan::TransposeKernelAttr>(launch.getKernel());
        return transpose && transpose.getToTile();
      });
  if (loads.empty())
    return;
  // A load has the location of its array.
  DenseMap<Location, dag::NodeShares> readers;
  for (plan::LaunchOp load : loads)
    readers.try_emplace(load.getLoc());
  for (dag::MapOp map : maps)
    for (Value input : map.getInputs())
      if (auto found = readers.find(input.getLoc()); found != readers.end())
        found->second.add(map.getLoc(), 1);
  for (plan::LaunchOp load : loads)
    load->setLoc(readers[load.getLoc()].attachTo(load.getLoc()));
}

} // namespace dagplan::conversion
