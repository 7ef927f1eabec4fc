// Keeps an op's shares as the metadata of a fused location, between the
// location that names the node and its origin.

#include "dagplan/Dialect/Dag/NodeShares.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

/// Weights are integers, so that IR which is printed and parsed keeps them.
constexpr double wholeWeight = 1e6;

/// The plan dialect wraps the shares in its notes, so this looks inside those.
SharesAttr sharesOf(Location location) {
  if (auto named = dyn_cast<NameLoc>(location))
    location = named.getChildLoc();
  for (auto fused = dyn_cast<FusedLoc>(location);
       fused && fused.getLocations().size() == 1;
       fused = dyn_cast<FusedLoc>(fused.getLocations().front()))
    if (auto shares = dyn_cast_if_present<SharesAttr>(fused.getMetadata()))
      return shares;
  return nullptr;
}

} // namespace

LogicalResult SharesAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 ArrayAttr nodes, DenseI32ArrayAttr weights) {
  if (std::ssize(nodes) != weights.size() ||
      !llvm::all_of(nodes, llvm::IsaPred<StringAttr>) ||
      llvm::any_of(weights.asArrayRef(), [](int32_t n) { return n < 1; }))
    return emitError() << "expected an id and a positive weight for each node";
  return success();
}

Location withoutShares(Location location) {
  auto named = dyn_cast<NameLoc>(location);
  auto shared = dyn_cast<FusedLocWith<SharesAttr>>(named ? named.getChildLoc()
                                                         : location);
  if (!shared || shared.getLocations().empty())
    return location;
  Location origin = shared.getLocations().front();
  return named ? NameLoc::get(named.getName(), origin) : origin;
}

void forEachShare(Location location,
                  function_ref<void(StringAttr, int32_t)> visit) {
  if (SharesAttr shares = sharesOf(location))
    for (auto [node, weight] :
         llvm::zip_equal(shares.getNodes(), shares.getWeights().asArrayRef()))
      visit(cast<StringAttr>(node), weight);
  else if (auto named = dyn_cast<NameLoc>(location))
    visit(named.getName(), 1);
}

void NodeShares::add(Location location, double cost) {
  assert(cost > 0);
  double total = 0;
  forEachShare(location, [&](StringAttr, int32_t weight) { total += weight; });
  forEachShare(location, [&](StringAttr node, int32_t weight) {
    costs[node] += cost * weight / total;
  });
}

void NodeShares::add(const NodeShares &other, double cost) {
  assert(cost > 0);
  double total = llvm::sum_of(other.costs.values(), 0.0);
  for (auto [node, part] : other.costs)
    costs[node] += cost * part / total;
}

void NodeShares::keepCostliest(size_t maxNodes) {
  if (costs.size() <= maxNodes)
    return;
  auto all = costs.takeVector();
  llvm::sort(all, [](auto a, auto b) {
    return std::pair(-a.second, cast<StringAttr>(a.first).strref()) <
           std::pair(-b.second, cast<StringAttr>(b.first).strref());
  });
  for (auto entry : ArrayRef(all).take_front(maxNodes))
    costs.insert(entry);
}

Location NodeShares::attachTo(Location location, size_t maxNodes) {
  location = withoutShares(location);
  auto named = dyn_cast<NameLoc>(location);
  if (costs.empty() ||
      (named && costs.size() == 1 && costs.contains(named.getName())))
    return location;
  keepCostliest(maxNodes);
  double total = llvm::sum_of(costs.values(), 0.0);
  SmallVector<int32_t> weights;
  for (double cost : costs.values())
    weights.push_back(
        static_cast<int32_t>(std::max(1.0, wholeWeight * cost / total)));
  Builder builder(location.getContext());
  auto shares = builder.getAttr<SharesAttr>(
      builder.getArrayAttr(llvm::to_vector(costs.keys())),
      builder.getDenseI32ArrayAttr(weights));
  Location shared =
      FusedLoc::get(builder.getContext(),
                    ArrayRef(named ? named.getChildLoc() : location), shares);
  return named ? NameLoc::get(named.getName(), shared) : shared;
}

} // namespace dagplan::dag
