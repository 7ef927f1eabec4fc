// Inlines a map into the readers that shift, slice or reduce it, where
// computing it again is cheaper than storing it.

#include "Maps/Flattening.h"
#include "Maps/OuterProducts.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Grids.h"
#include "dagplan/Compiler/Transforms/Fusion/Joins.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Compiler/Transforms/Fusion/Tracing.h"
#include "dagplan/Dialect/Dag/NodeShares.h"

#include "llvm/ADT/SetVector.h"

#include <map>

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_INLINEMAPS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// These limit how much one expression can grow.
constexpr int maxDepth = 48;
constexpr size_t maxSites = 32;
constexpr double maxInlinedCost = 256;

bool hasIndexedRead(dag::MapOp map) {
  return llvm::any_of(exprOf(map).instrs, [](const Instr &instr) {
    return instr.op == Opcode::At;
  });
}

bool hasArithmetic(dag::MapOp map) {
  return llvm::any_of(exprOf(map).instrs, [](const Instr &instr) {
    return isInexact(instr.type) && !scalar::isRead(instr) &&
           instr.op != Opcode::Select && instr.op != Opcode::Const;
  });
}

/// Whether the map joins so many arrays that it needs its own kernel's branches
/// or unrolling. A reader that reduces or reshapes it would load every part.
bool choosesAmongMany(dag::MapOp map) {
  const Expr &expr = exprOf(map);
  return expr.root().op == Opcode::Select && !hasArithmetic(map) &&
         llvm::count_if(expr.instrs, scalar::isRead) > int64_t{maxNarrowJoin};
}

/// Returns how often a read runs for each element of its map.
double tripsOfRead(const MapBuilder &scalars, const Instr &read) {
  double trips = 1;
  auto stack = llvm::to_vector(read.args);
  llvm::SmallDenseSet<InstrId, 16> seen;
  while (!stack.empty()) {
    InstrId id = stack.pop_back_val();
    if (scalars.loopsOf(id) < dag::levelBit(0) || !seen.insert(id).second)
      continue;
    if (scalars[id].op == Opcode::Var)
      trips *= scalars.maxTrips(id);
    llvm::append_range(stack, scalars[id].args);
  }
  return trips;
}

/// Returns the entry of `dag.inlined` for a read that is being inlined.
Attribute describePlace(const MapBuilder &scalars, const Instr &read) {
  Location location = scalars.arrayOf(read).getLoc();
  Builder builder(location.getContext());
  return builder.getAttr<dag::InlinedAttr>(
      builder.getStringAttr(dag::nodeId(location)),
      dag::ExprAttr::get(builder.getContext(), scalars.body(read.args).expr),
      builder.getF64FloatAttr(tripsOfRead(scalars, read)));
}

/// A place where a map is read. It is an At in the builder for the reader's
/// shape.
struct Site {
  MapBuilder *scalars;
  InstrId read;
  /// How often the read runs for each element of the reader.
  double trips;
  /// How many inlined maps lie between it and a map that stays.
  int depth;
  /// The lowest and highest generation among the maps that are not inlined and
  /// reach this site.
  int firstGeneration = INT_MAX, lastGeneration = 0;
  /// Whether a wide join reaches it. Such a join must only copy its parts.
  bool isInWideJoin = false;
};

/// All maps of one shape share a builder, because they will share kernels. A
/// value that is read twice at one index then counts as computed once.
class Inliner {
public:
  Inliner(Block &block, const codegen::Machine &machine, double storeCost)
      : block(block), machine(machine), storeCost(storeCost),
        isTraced(dag::tracedMark.of(block.getParentOp())),
        outerProducts(findOuterProducts(block)) {}

  void run() {
    for (auto map : block.getOps<dag::MapOp>()) {
      if (isTraced)
        dag::inlinedMark.take(map);
      measure(map);
    }
    for (Operation &op : llvm::reverse(block))
      if (auto map = dyn_cast<dag::MapOp>(op))
        decide(map);
    llvm::SetVector<Operation *> readers;
    for (Value value : inlined)
      for (Operation *user : value.getUsers())
        if (!inlined.contains(user->getResult(0)))
          readers.insert(user);
    for (Operation *reader : readers)
      rebuild(cast<dag::MapOp>(reader));
    eraseDeadNodes(block);
  }

private:
  /// Records the map's generation and its cost. The cost includes the maps that
  /// only this one reads, since they would be inlined along with it.
  void measure(dag::MapOp map) {
    double cost = scalar::Scopes(exprOf(map)).cost();
    int generation = 0;
    int64_t sourceSize = 0;
    for (Value input : map.getInputs()) {
      sourceSize = std::max(sourceSize,
                            sourceSizes.lookup_or(input, dag::sizeOf(input)));
      if (input.hasOneUse())
        cost += costs.lookup(input);
      generation = std::max(generation, generations.lookup(input));
    }
    if (isLarge(map))
      generations[map] = generation + hasIndexedRead(map);
    if (isMaterialized(map) || scalar::hasReduction(exprOf(map)) ||
        !llvm::all_of(map->getUsers(), llvm::IsaPred<dag::MapOp>))
      return;
    costs[map] = cost;
    sourceSizes[map] = sourceSize;
    if (fitsInRing(map))
      measureShare(map);
  }

  void measureShare(dag::MapOp map) {
    double sharedCost = 0;
    // The arithmetic of indices mostly leaves the inner loop.
    for (const Instr &instr : exprOf(map).instrs)
      if (scalar::isRead(instr))
        sharedCost += sharesOfReaders.lookup_or(map.getInputs()[instr.imm], 1);
      else if (instr.type != DType::Int64)
        sharedCost += double(scalar::costOf(instr));
    sharedCosts[map] = sharedCost;
    // A map that is shifted to several places gets a decision of its own.
    if (map->hasOneUse() || llvm::none_of(map->getUsers(), [](Operation *user) {
          return hasIndexedRead(cast<dag::MapOp>(user));
        }))
      sharesOfReaders[map] =
          sharedCost / std::max(1.0, double(map->getResult(0).getNumUses()));
  }

  void decide(dag::MapOp map) {
    SmallVector<Site> readers;
    if (sites.contains(map)) {
      if (readElementwise.contains(map)) {
        MapBuilder &scalars = builderFor(map);
        if (InstrId read = scalars.read(map, scalars.indices());
            scalars[read].op == Opcode::At)
          addSite(map, {&scalars, read, 1, 0});
      }
      readers = std::move(sites[map]);
    }
    if (shouldInline(map, readers)) {
      inlined.insert(map);
      for (const Site &site : readers)
        expand(map, site, Indices(ArrayRef((*site.scalars)[site.read].args)));
      return;
    }
    // Most maps read only elementwise, and their sites need not be built.
    if (!hasIndexedRead(map) && llvm::all_of(map.getInputs(), [&](Value input) {
          return dag::shapeOf(input) == dag::shapeOf(map) ||
                 !costs.contains(input);
        }))
      return readElementwise.insert_range(map.getInputs());
    MapBuilder &scalars = builderFor(map);
    int generation = generations.lookup(map);
    expand(map,
           Site{&scalars, 0, 1, -1, generation, generation,
                wideJoinAxis(map).has_value()},
           scalars.indices());
  }

  MapBuilder &builderFor(dag::MapOp map) {
    ArrayRef<int64_t> shape = dag::shapeOf(map);
    return builders.try_emplace(Shape(shape), shape).first->second;
  }

  /// Records the sites at which `map`, computed at `indices`, reads.
  void expand(dag::MapOp map, const Site &from, ArrayRef<InstrId> indices) {
    MapBuilder &scalars = *from.scalars;
    InstrId result = scalars.instantiate(map, indices);
    // Only what survives simplification is read, such as one layer of a stack.
    SmallVector<std::pair<InstrId, double>> stack{{result, from.trips}};
    llvm::SmallDenseSet<InstrId, 16> seen(indices.begin(), indices.end());
    while (!stack.empty()) {
      auto [id, trips] = stack.pop_back_val();
      if (!seen.insert(id).second)
        continue;
      const Instr &instr = scalars[id];
      if (instr.op == Opcode::Reduce)
        trips *= scalars.maxTrips(instr.args[0]);
      for (InstrId arg : instr.args)
        stack.emplace_back(arg, trips);
      // Simplification can expose a part of `indices`, which may read a later
      // map. That read is not this map's, and its array is already decided.
      if (instr.op == Opcode::At && costs.contains(scalars.arrayOf(instr)) &&
          scalars.arrayOf(instr).getDefiningOp()->isBeforeInBlock(map))
        addSite(scalars.arrayOf(instr),
                {&scalars, id, trips, from.depth + 1, from.firstGeneration,
                 from.lastGeneration, from.isInWideJoin});
    }
  }

  void addSite(Value array, const Site &site) {
    SmallVector<Site> &list = sites[array];
    auto [entry, isNew] =
        positions.try_emplace({site.scalars, site.read}, list.size());
    if (isNew)
      return list.push_back(site);
    Site &known = list[entry->second];
    known.trips = std::max(known.trips, site.trips);
    known.depth = std::max(known.depth, site.depth);
    known.firstGeneration =
        std::min(known.firstGeneration, site.firstGeneration);
    known.lastGeneration = std::max(known.lastGeneration, site.lastGeneration);
    known.isInWideJoin |= site.isInWideJoin;
  }

  /// Whether the map is only an element of another array wherever it is read.
  static bool isFree(dag::MapOp map, ArrayRef<Site> readers) {
    const Expr &expr = exprOf(map);
    if (hasArithmetic(map))
      return false;
    // A gather's table would be read again for each use.
    if (llvm::count_if(expr.instrs, scalar::isRead) > 1 &&
        expr.root().op != Opcode::Select)
      return false;
    return llvm::all_of(readers, [&](const Site &site) {
      MapBuilder &scalars = *site.scalars;
      Indices indices(ArrayRef(scalars[site.read].args));
      InstrId result = scalars.instantiate(map, indices);
      return scalars[result].op == Opcode::At ||
             scalars[result].op == Opcode::Const;
    });
  }

  enum class Reach : uint8_t { Shifted, OneLayer, Far };

  /// Says how a site reads the long axes of a grid. A boundary condition reads
  /// only one layer. A transpose counts as a shift, since inlining a map into
  /// it would transpose each of its operands.
  static Reach reachOf(dag::MapOp map, const Site &site) {
    Reach reach = Reach::Shifted;
    for (auto [index, extent] :
         llvm::zip_equal((*site.scalars)[site.read].args, dag::shapeOf(map))) {
      if (extent < minGridExtent)
        continue;
      const Instr &base = withoutShifts(*site.scalars, index);
      if (base.op == Opcode::Const)
        return Reach::OneLayer;
      if (base.op != Opcode::Index)
        reach = Reach::Far;
    }
    return reach;
  }

  /// Returns how many times over the stencils that read the map would compute
  /// it, or 0 if a strided read or a gather would keep it out of a wavefront.
  static double countShifts(dag::MapOp map, ArrayRef<Site> readers) {
    double evaluations = 0;
    for (const Site &site : readers) {
      Reach reach = reachOf(map, site);
      if (reach == Reach::Far)
        return 0;
      if (reach == Reach::Shifted)
        evaluations +=
            site.trips * double(llvm::product_of(site.scalars->shape()));
    }
    return evaluations / double(dag::sizeOf(map));
  }

  bool shouldInline(dag::MapOp map, ArrayRef<Site> readers) {
    if (readers.empty())
      return false;
    bool isElementwise = true;
    bool isShifted = false;
    bool isGathered = false;
    bool isInBlocks = false;
    bool spansGenerations = false;
    double evaluations = 0;
    for (const Site &site : readers) {
      if (site.depth >= maxDepth)
        return false;
      MapBuilder &scalars = *site.scalars;
      Indices indices(ArrayRef(scalars[site.read].args));
      isElementwise &=
          scalars.shape() == dag::shapeOf(map) && indices == scalars.indices();
      for (InstrId index : indices)
        if (!llvm::is_contained(
                {Opcode::Const, Opcode::Index, Opcode::Operand, Opcode::Var},
                scalars[index].op)) {
          isShifted = true;
          spansGenerations |= site.firstGeneration < site.lastGeneration;
          isGathered |= !scalars.body(index).operands.empty();
        }
      isShifted |= fitsInRing(map) && reachOf(map, site) == Reach::OneLayer;
      isInBlocks |= llvm::any_of(indices, [&](InstrId index) {
        return scalars[index].op == Opcode::Var &&
               scalars.loopsOf(scalars[index].args[0]) != 0;
      });
      evaluations += site.trips * double(llvm::product_of(scalars.shape()));
    }
    if (isElementwise || isBetterOnItsGrid(map, readers))
      return false;
    if (isFree(map, readers))
      return true;
    double size = std::max<double>(1, double(dag::sizeOf(map)));
    double cost = costs.at(map);
    if (readers.size() > maxSites || cost > maxInlinedCost ||
        choosesAmongMany(map) || wideJoinAxis(map) ||
        llvm::any_of(readers, std::mem_fn(&Site::isInWideJoin)))
      return false;
    // Without this rule, each f in a chain of x += dt * f(x) would read all the
    // earlier ones.
    if (spansGenerations && llvm::count_if(map.getInputs(), [&](Value input) {
                              return generations.lookup(input) > 0;
                            }) > 1)
      return false;
    // Each operand of the map would be gathered in its place, which pays only
    // if the gather reads at most a quarter of the map.
    if (isGathered)
      return 4 * evaluations <= size * storeCost;
    // If a map only moves elements, it is better to store what it reads.
    if (fitsInRing(map) && (hasArithmetic(map) || Reads(map).isShapeless) &&
        sharedCosts.at(map) * (countShifts(map, readers) - 1) >
            machine.costs.ringStore)
      return false;
    // A reader that shifts the map, or reduces it in blocks, is in a later
    // group, so the map would go through memory.
    return cost * (evaluations / size - 1) <=
           (isShifted || isInBlocks || shouldStayOutOfTiles(map)
                ? (isLarge(map) ? machine.costs.write
                                : machine.costs.tileStore) *
                      storeCost
                : machine.costs.tileStore);
  }

  /// Whether a CPU had better compute the map along its own lines and store it,
  /// than have a reader that flattens it gather all its operands.
  bool isBetterOnItsGrid(dag::MapOp map, ArrayRef<Site> readers) const {
    auto flattensAll = [&](const Site &site) {
      const MapBuilder &scalars = *site.scalars;
      return readsFlattened(scalars, scalars[site.read]) &&
             2 * site.trips * double(llvm::product_of(scalars.shape())) >=
                 double(dag::sizeOf(map));
    };
    // The stored array must stay in proportion to the program's other arrays.
    constexpr int64_t maxGrowth = 8;
    return !machine.gpu && storeCost == 1 &&
           dag::sizeOf(map) / maxGrowth <= sourceSizes.lookup(map) &&
           llvm::any_of(readers, flattensAll) &&
           readsOutOfOrder(map,
                           [&](Value input) { return costs.contains(input); });
  }

  /// Whether the map is the first of a chain of outer products, or is a later
  /// one whose rows are too long for a tile.
  bool shouldStayOutOfTiles(dag::MapOp map) const {
    auto isSmall = [&](Value input) { return isFarSmaller(input, map); };
    return outerProducts.contains(map) && !dag::shapeOf(map).empty() &&
           (llvm::all_of(map.getInputs(), isSmall) ||
            llvm::product_of(dag::shapeOf(map).drop_front()) > maxRowElements);
  }

  /// Inlines one layer of maps at a time, so that a branch which simplifies
  /// away is never expanded.
  void rebuild(dag::MapOp map) {
    MapBuilder scalars(dag::shapeOf(map));
    InstrId result = scalars.instantiate(map, scalars.indices());
    SmallVector<Attribute> places;
    dag::NodeShares shares;
    shares.add(map.getLoc(), std::max(1.0, scalar::Scopes(exprOf(map)).cost()));
    for (bool hasChanged = true; hasChanged;) {
      hasChanged = false;
      auto expandRead = [&](const Instr &instr) -> std::optional<InstrId> {
        if (instr.op != Opcode::At || !inlined.contains(scalars.arrayOf(instr)))
          return std::nullopt;
        hasChanged = true;
        auto source = scalars.arrayOf(instr).getDefiningOp<dag::MapOp>();
        if (isTraced && !onlyReadsItsNode(source))
          places.push_back(describePlace(scalars, instr));
        InstrId firstNew = scalars.size();
        InstrId value = scalars.instantiate(source, instr.args);
        // The arithmetic of indices mostly leaves the inner loop, so it is
        // free.
        double cost = 0;
        for (InstrId id = firstNew; id < scalars.size(); ++id)
          if (scalars[id].type != DType::Int64)
            cost += double(scalar::costOf(scalars[id]));
        shares.add(source.getLoc(),
                   std::max(1.0, cost * tripsOfRead(scalars, instr)));
        return value;
      };
      result = scalars.import(scalars.finish(result), expandRead).back();
    }
    scalars.assignTo(map, result);
    map->setLoc(shares.attachTo(map.getLoc()));
    if (isTraced)
      dag::inlinedMark.set(map, ArrayAttr::get(map.getContext(), places));
  }

  /// Whether storing the array means a trip to main memory. A smaller one stays
  /// in the cache, and is as cheap to store as a value in the tile scratch.
  bool isLarge(Value array) const {
    return dag::sizeOf(array) >= machine.caches.residentElements();
  }

  /// Whether the array is large, and yet costs only as much as one in a ring.
  bool fitsInRing(Value array) const {
    return isLarge(array) &&
           isCheapToStore(dag::shapeOf(array), machine, storeCost);
  }

  Block &block;
  const codegen::Machine &machine;
  double storeCost;
  bool isTraced;
  DenseSet<Value> outerProducts;
  /// The cost per element of each map that may be inlined.
  DenseMap<Value, double> costs;
  /// For each of those maps, the size of the largest array that it would read
  /// if everything were inlined.
  DenseMap<Value, int64_t> sourceSizes;
  /// The last operations of a flux are cheap, but inlining them one by one
  /// would repeat all of it. So a map that fits in a ring is also charged a
  /// share of the maps that it has in common with other readers.
  DenseMap<Value, double> sharedCosts, sharesOfReaders;
  /// The generation of each large map, which is the length of the longest chain
  /// of indexed reads that ends there.
  DenseMap<Value, int> generations;
  std::map<Shape, MapBuilder> builders;
  DenseMap<Value, SmallVector<Site>> sites;
  DenseMap<std::pair<MapBuilder *, InstrId>, size_t> positions;
  DenseSet<Value> readElementwise;
  llvm::SetVector<Value> inlined;
};

struct InlineMapsPass : impl::InlineMapsBase<InlineMapsPass> {
  using Base::Base;

  void runOnOperation() override {
    Inliner(*getOperation().getBody(), machine, storeCost).run();
  }

  codegen::Machine machine = codegen::typicalCpu();
};

} // namespace

std::unique_ptr<Pass> createInlineMaps(const codegen::Machine &machine,
                                       double storeCost) {
  auto pass = std::make_unique<InlineMapsPass>(InlineMapsOptions{storeCost});
  pass->machine = machine;
  return pass;
}

} // namespace dagplan::fusion
