#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Compiler/Transforms/Fusion/Tracing.h"

#include "llvm/ADT/SetVector.h"

#include <map>

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_INLINEMAPS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// Limits on the growth of one expression.
constexpr int maxDepth = 48;
constexpr size_t maxSites = 32;
constexpr double maxInlinedCost = 256;

bool hasIndexedRead(dag::MapOp map) {
  return llvm::any_of(exprOf(map).instrs, [](const Instr &instr) {
    return instr.op == Opcode::At;
  });
}

/// Returns the entry of `dag.inlined` for a read that is being inlined.
Attribute describePlace(const MapBuilder &draft, const Instr &read) {
  Location location = draft.arrayOf(read).getLoc();
  Builder builder(location.getContext());
  double trips = 1;
  auto stack = llvm::to_vector(read.args);
  llvm::SmallDenseSet<InstrId, 16> seen;
  while (!stack.empty()) {
    InstrId id = stack.pop_back_val();
    if (!seen.insert(id).second)
      continue;
    if (draft[id].op == Opcode::Var)
      trips *= double(draft.rangeOf(id).hi) - double(draft.rangeOf(id).lo) + 1;
    llvm::append_range(stack, draft[id].args);
  }
  return builder.getAttr<dag::InlinedAttr>(
      builder.getStringAttr(dag::nodeId(location)),
      dag::ExprAttr::get(builder.getContext(), draft.body(read.args).expr),
      builder.getF64FloatAttr(trips));
}

/// A place where a map is read: an At in the draft of the reader's shape.
struct Site {
  MapBuilder *draft;
  InstrId read;
  /// Per element of the draft.
  double trips;
  /// How many inlined maps lie between it and a map that stays.
  int depth;
  /// The range of the generations of the maps that stay and lead to it.
  int firstGeneration = INT_MAX, lastGeneration = 0;
};

/// The reads of all maps of one shape share a draft, as they will share
/// kernels: a value read twice at one index is computed once.
class Inliner {
public:
  Inliner(Block &block, const codegen::Machine &machine, double storeCost)
      : block(block), machine(machine), storeCost(storeCost),
        isTraced(dag::tracedMark.of(block.getParentOp())) {}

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
  /// A map's cost takes in the maps that only it reads, which would follow it.
  void measure(dag::MapOp map) {
    double cost = scalar::Scopes(exprOf(map)).cost();
    int generation = 0;
    for (Value input : map.getInputs()) {
      if (input.hasOneUse())
        cost += costs.lookup(input);
      generation = std::max(generation, generations.lookup(input));
    }
    if (isLarge(map))
      generations[map] = generation + hasIndexedRead(map);
    if (!isMaterialized(map) && !scalar::hasReduction(exprOf(map)) &&
        llvm::all_of(map->getUsers(), llvm::IsaPred<dag::MapOp>))
      costs[map] = cost;
  }

  void decide(dag::MapOp map) {
    SmallVector<Site> readers;
    if (sites.contains(map)) {
      if (readElementwise.contains(map)) {
        MapBuilder &draft = draftFor(map);
        if (InstrId read = draft.read(map, draft.indices());
            draft[read].op == Opcode::At)
          addSite(map, {&draft, read, 1, 0});
      }
      readers = std::move(sites[map]);
    }
    if (shouldInline(map, readers)) {
      inlined.insert(map);
      for (const Site &site : readers)
        expand(map, site, Indices(ArrayRef((*site.draft)[site.read].args)));
      return;
    }
    // Most values are only ever read like this, and then need no draft.
    if (!hasIndexedRead(map) && llvm::all_of(map.getInputs(), [&](Value input) {
          return dag::shapeOf(input) == dag::shapeOf(map) ||
                 !costs.contains(input);
        }))
      return readElementwise.insert_range(map.getInputs());
    MapBuilder &draft = draftFor(map);
    int generation = generations.lookup(map);
    expand(map, Site{&draft, 0, 1, -1, generation, generation},
           draft.indices());
  }

  MapBuilder &draftFor(dag::MapOp map) {
    ArrayRef<int64_t> shape = dag::shapeOf(map);
    return drafts.try_emplace(Shape(shape), shape).first->second;
  }

  /// Records the sites at which `map`, computed at `indices`, reads.
  void expand(dag::MapOp map, const Site &from, ArrayRef<InstrId> indices) {
    MapBuilder &draft = *from.draft;
    InstrId result = draft.instantiate(map, indices);
    // Only what survives simplification is read, such as one layer of a stack.
    SmallVector<std::pair<InstrId, double>> stack{{result, from.trips}};
    llvm::SmallDenseSet<InstrId, 16> seen(indices.begin(), indices.end());
    while (!stack.empty()) {
      auto [id, trips] = stack.pop_back_val();
      if (!seen.insert(id).second)
        continue;
      const Instr &instr = draft[id];
      if (instr.op == Opcode::Reduce) {
        scalar::Range range = draft.rangeOf(instr.args[0]);
        trips *= double(range.hi) - double(range.lo) + 1;
      }
      for (InstrId arg : instr.args)
        stack.emplace_back(arg, trips);
      if (instr.op == Opcode::At && costs.contains(draft.arrayOf(instr)))
        addSite(draft.arrayOf(instr),
                {&draft, id, trips, from.depth + 1, from.firstGeneration,
                 from.lastGeneration});
    }
  }

  void addSite(Value array, const Site &site) {
    SmallVector<Site> &list = sites[array];
    auto [entry, isNew] =
        positions.try_emplace({site.draft, site.read}, list.size());
    if (isNew)
      return list.push_back(site);
    Site &known = list[entry->second];
    known.trips = std::max(known.trips, site.trips);
    known.depth = std::max(known.depth, site.depth);
    known.firstGeneration =
        std::min(known.firstGeneration, site.firstGeneration);
    known.lastGeneration = std::max(known.lastGeneration, site.lastGeneration);
  }

  /// Whether the map is only an element of another array wherever it is read.
  static bool isFree(dag::MapOp map, ArrayRef<Site> readers) {
    const Expr &expr = exprOf(map);
    if (llvm::any_of(expr.instrs, [](const Instr &instr) {
          return isInexact(instr.type) && !scalar::isRead(instr) &&
                 instr.op != Opcode::Select && instr.op != Opcode::Const;
        }))
      return false;
    // A gather's table would be read again for each use.
    if (llvm::count_if(expr.instrs, scalar::isRead) > 1 &&
        expr.root().op != Opcode::Select)
      return false;
    return llvm::all_of(readers, [&](const Site &site) {
      MapBuilder &draft = *site.draft;
      Indices indices(ArrayRef(draft[site.read].args));
      InstrId result = draft.instantiate(map, indices);
      return draft[result].op == Opcode::At ||
             draft[result].op == Opcode::Const;
    });
  }

  bool shouldInline(dag::MapOp map, ArrayRef<Site> readers) {
    if (readers.empty())
      return false;
    bool isElementwise = true;
    bool isShifted = false;
    bool isGathered = false;
    bool spansGenerations = false;
    double evaluations = 0;
    for (const Site &site : readers) {
      if (site.depth >= maxDepth)
        return false;
      MapBuilder &draft = *site.draft;
      Indices indices(ArrayRef(draft[site.read].args));
      isElementwise &=
          draft.shape() == dag::shapeOf(map) && indices == draft.indices();
      for (InstrId index : indices)
        if (draft[index].op > Opcode::Var || draft[index].op == Opcode::At) {
          isShifted = true;
          spansGenerations |= site.firstGeneration < site.lastGeneration;
          isGathered |= !draft.body(index).operands.empty();
        }
      evaluations += site.trips * double(llvm::product_of(draft.shape()));
    }
    if (isElementwise)
      return false;
    if (isFree(map, readers))
      return true;
    double size = std::max<double>(1, double(dag::sizeOf(map)));
    double cost = costs.at(map);
    if (readers.size() > maxSites || cost > maxInlinedCost)
      return false;
    // In x += dt * f(x), step after step, each f would read all the earlier
    // ones.
    if (spansGenerations && llvm::count_if(map.getInputs(), [&](Value input) {
                              return generations.lookup(input) > 0;
                            }) > 1)
      return false;
    // Each of its operands would be gathered in its place.
    if (isGathered)
      return 4 * evaluations <= size * storeCost;
    return cost * (evaluations / size - 1) <=
           (isShifted || isOuterProduct(map)
                ? (isLarge(map) ? machine.costs.write
                                : machine.costs.tileStore) *
                      storeCost
                : machine.costs.tileStore);
  }

  /// Far larger than what it is made from, as the pairs of two lists are.
  static bool isOuterProduct(dag::MapOp map) {
    return llvm::all_of(map.getInputs(), [&](Value input) {
      return 64 * dag::sizeOf(input) <= dag::sizeOf(map);
    });
  }

  /// One layer at a time, so that a branch which simplifies away is not
  /// entered.
  void rebuild(dag::MapOp map) {
    MapBuilder draft(dag::shapeOf(map));
    InstrId result = draft.instantiate(map, draft.indices());
    SmallVector<Attribute> places;
    for (bool hasChanged = true; hasChanged;) {
      hasChanged = false;
      auto expandRead = [&](const Instr &instr) -> std::optional<InstrId> {
        if (instr.op != Opcode::At || !inlined.contains(draft.arrayOf(instr)))
          return std::nullopt;
        hasChanged = true;
        auto source = draft.arrayOf(instr).getDefiningOp<dag::MapOp>();
        if (isTraced && !onlyReadsItsNode(source))
          places.push_back(describePlace(draft, instr));
        return draft.instantiate(source, instr.args);
      };
      result = draft.import(draft.finish(result), expandRead).back();
    }
    draft.assignTo(map, result);
    if (isTraced)
      dag::inlinedMark.set(map, ArrayAttr::get(map.getContext(), places));
  }

  /// A smaller array stays in the cache, and costs what a tile does.
  bool isLarge(Value array) const {
    return dag::sizeOf(array) >= machine.caches.residentElements();
  }

  Block &block;
  const codegen::Machine &machine;
  double storeCost;
  bool isTraced;
  /// Of the maps that may be inlined.
  DenseMap<Value, double> costs;
  /// Of large maps: the longest chain of reads at other indices that ends
  /// there.
  DenseMap<Value, int> generations;
  std::map<Shape, MapBuilder> drafts;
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
