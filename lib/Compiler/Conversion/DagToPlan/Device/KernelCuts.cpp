// Halves a kernel where few bytes cross the cut, until the pieces fit, and then
// joins the neighbours that fit together.

#include "KernelCuts.h"

#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/DepthFirst.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

struct Cut {
  KernelMaps order;
  size_t position;
  /// The memory traffic that the cut adds.
  double bytes;

  KernelMaps before() const { return order.take_front(position); }
  KernelMaps after() const { return order.drop_front(position); }
};

double bytesOfArray(Value array) {
  return double(dag::sizeOf(array)) * double(itemSize(dag::dtypeOf(array)));
}

/// In this order, work that shares nothing lies apart.
MapList orderByResults(KernelMaps maps) {
  DenseMap<Operation *, size_t> positions;
  std::vector<SmallVector<size_t>> producers(maps.size());
  for (auto [map, list] : llvm::zip_equal(maps, producers)) {
    for (Value input : map->getOperands())
      if (auto found = positions.find(input.getDefiningOp());
          found != positions.end())
        list.push_back(found->second);
    positions.try_emplace(map, positions.size());
  }
  return llvm::map_to_vector(depthFirstOrder(producers),
                             [&](size_t k) { return maps[k]; });
}

/// Adds the cheapest cut in each of a few stretches of `order`. None is near an
/// end, so the pieces shrink quickly.
void addCuts(KernelMaps order, std::vector<Cut> &cuts) {
  constexpr int64_t stretches = 8;
  DenseSet<Value> results = findResults(order);
  // An array that is used on both sides is read once more. If the kernel
  // computes it, it may have to be written as well.
  struct Use {
    size_t first, last;
    double bytes;
  };
  llvm::MapVector<Value, Use> uses;
  std::vector<int64_t> workBefore{0};
  for (auto [k, op] : llvm::enumerate(order)) {
    dag::MapOp map = op;
    for (Value input : map.getInputs())
      uses.try_emplace(
              input,
              Use{k, k, std::min(bytesOfArray(input), bytesOfArray(map))})
          .first->second.last = k;
    uses[map] = {k, k, bytesOfArray(map) * (results.contains(map) ? 1 : 2)};
    // A product is few operations, but its sums take many registers.
    constexpr int64_t productWork = 64;
    workBefore.push_back(workBefore.back() + 1 + countOperations(exprOf(map)) +
                         (scalar::hasReduction(exprOf(map)) ? productWork : 0));
  }
  std::vector<double> changes(order.size() + 1);
  for (const Use &use : uses.values()) {
    changes[use.first + 1] += use.bytes;
    changes[use.last + 1] -= use.bytes;
  }
  std::array<std::optional<Cut>, stretches> cheapest;
  double bytes = 0;
  for (size_t k = 1; k < order.size(); ++k) {
    bytes += changes[k];
    std::optional<Cut> &best =
        cheapest[workBefore[k] * stretches / workBefore.back()];
    if (!best || bytes < best->bytes)
      best = Cut{order, k, bytes};
  }
  size_t known = cuts.size();
  for (const std::optional<Cut> &cut :
       ArrayRef(cheapest).drop_front().drop_back())
    if (cut)
      cuts.push_back(*cut);
  if (cuts.size() == known)
    cuts.push_back({order, order.size() / 2, 0});
}

} // namespace

std::vector<MapList> cutToFit(KernelMaps maps,
                              function_ref<int64_t(KernelMaps)> registersOf,
                              int64_t maxRegisters) {
  if (maps.size() == 1)
    return {MapList(maps)};
  auto excessOf = [&](KernelMaps piece) {
    return std::max<int64_t>(registersOf(piece) - maxRegisters, 0);
  };
  std::vector<MapList> pieces;
  std::vector<MapList> pending{MapList(maps)};
  while (!pending.empty()) {
    MapList piece = std::move(pending.back());
    pending.pop_back();
    int64_t excess = piece.size() == 1 ? 0 : excessOf(piece);
    if (excess == 0) {
      MapList joined = pieces.empty() ? MapList() : pieces.back();
      joined.append(piece);
      if (!pieces.empty() && excessOf(joined) == 0)
        pieces.back() = std::move(joined);
      else
        pieces.push_back(std::move(piece));
      continue;
    }
    MapList byResults = orderByResults(piece);
    std::vector<Cut> cuts;
    addCuts(piece, cuts);
    addCuts(byResults, cuts);
    llvm::sort(cuts, [&](const Cut &a, const Cut &b) {
      return std::tuple(a.bytes, a.position,
                        a.order.data() == byResults.data()) <
             std::tuple(b.bytes, b.position,
                        b.order.data() == byResults.data());
    });
    // A cut's price is its traffic, and that of a launch, for each register
    // that it saves. None can cost less than one that leaves no excess.
    double launchBytes = 4 * bytesOfArray(piece.back());
    const Cut *best = &cuts.front();
    double bestPrice = INFINITY;
    for (const Cut &cut : cuts) {
      double bytes = cut.bytes + launchBytes;
      if (bytes / double(excess) >= bestPrice)
        break;
      int64_t saved =
          excess - std::max(excessOf(cut.before()), excessOf(cut.after()));
      if (saved > 0 && bytes / double(saved) < bestPrice) {
        best = &cut;
        bestPrice = bytes / double(saved);
      }
    }
    pending.emplace_back(best->after());
    pending.emplace_back(best->before());
  }
  return pieces;
}

} // namespace dagplan::conversion
