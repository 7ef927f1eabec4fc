// Assigns each map of a group to a stage, as late as its readers allow, and
// orders the stages depth first.

#include "Stages.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/DepthFirst.h"
#include "dagplan/Compiler/Transforms/Fusion/Joins.h"

#include <map>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Long stages are best, because what they spill is one vector and stays in the
/// nearest cache, whereas a cut stores a whole tile. The limit is there because
/// LLVM's time grows faster than the length of a function.
constexpr int64_t maxStageInstrs = 4096;
/// A buffer counts as this many instructions, since its address takes a
/// register.
constexpr int64_t bufferCost = 8;
/// More reductions in one stage, or longer ones, gain nothing and only add
/// another kernel to compile.
constexpr int64_t maxSharedReductions = 4;
constexpr size_t maxSharedInstrs = 32;

using Positions = DenseMap<Operation *, size_t>;

/// Reductions and wide joins are unrolled, which would copy any other work in
/// their stage.
bool needsOwnStage(dag::MapOp map) {
  return scalar::hasReduction(exprOf(map)) || wideJoinAxis(map);
}

/// Returns, for each map, how many stages must follow its own.
std::vector<int64_t> stagesAfter(ArrayRef<dag::MapOp> group,
                                 const Positions &positions) {
  std::vector<int64_t> after(group.size());
  for (size_t k = group.size(); k-- > 0;) {
    dag::MapOp map = group[k];
    for (const Read &read : Reads(map).all) {
      auto found = positions.find(read.array.getDefiningOp());
      if (found == positions.end())
        continue;
      bool canShare = read.isElementwise && !needsOwnStage(map) &&
                      !needsOwnStage(group[found->second]);
      after[found->second] =
          std::max(after[found->second], after[k] + !canShare);
    }
  }
  return after;
}

Positions positionsOf(ArrayRef<dag::MapOp> maps) {
  Positions positions;
  for (dag::MapOp map : maps)
    positions.try_emplace(map, positions.size());
  return positions;
}

SmallVector<dag::MapOp> sortDepthFirst(ArrayRef<dag::MapOp> maps) {
  Positions positions = positionsOf(maps);
  std::vector<SmallVector<size_t>> producers(maps.size());
  for (auto [map, list] : llvm::zip_equal(maps, producers))
    for (Value input : map->getOperands())
      if (auto found = positions.find(input.getDefiningOp());
          found != positions.end())
        list.push_back(found->second);
  return llvm::map_to_vector(depthFirstOrder(producers),
                             [&](size_t k) { return maps[k]; });
}

int64_t sizeInStage(dag::MapOp map, const Positions &positions) {
  auto isWork = [](const Instr &instr) {
    return !llvm::is_contained({Opcode::Const, Opcode::Index, Opcode::Operand},
                               instr.op);
  };
  auto isBuffer = [&](Value input) {
    return input.hasOneUse() && !positions.contains(input.getDefiningOp());
  };
  return llvm::count_if(exprOf(map).instrs, isWork) +
         bufferCost * llvm::count_if(map->getOperands(), isBuffer);
}

/// Finds the reductions that have costly terms in common, as the components of
/// a force between all pairs of particles do. In one stage they share a loop,
/// and compute those terms once.
class CommonTerms {
public:
  explicit CommonTerms(ArrayRef<int64_t> shape) : scalars(shape) {}

  /// Returns the earlier stage that `map` should join, or else `newStage`.
  size_t findStage(dag::MapOp map, size_t newStage) {
    // Each reduction's total takes a register, which only costly terms repay.
    constexpr int64_t maxReductions = 16, minCommonCost = 12;
    InstrId root = scalars.instantiate(map, scalars.indices());
    SmallVector<InstrId> terms;
    llvm::SmallDenseSet<InstrId, 32> seen;
    llvm::SmallMapVector<size_t, int64_t, 2> costInCommon;
    for (SmallVector<InstrId> stack{root}; !stack.empty();) {
      InstrId id = stack.pop_back_val();
      if (scalars.loopsOf(id) < dag::levelBit(0) &&
          scalars[id].op != Opcode::Reduce)
        continue;
      if (!seen.insert(id).second)
        continue;
      llvm::append_range(stack, scalars[id].args);
      if (!isInexact(scalars[id].type) || scalar::isRead(scalars[id]))
        continue;
      terms.push_back(id);
      if (auto found = owners.find(id); found != owners.end())
        costInCommon[found->second] += scalar::costOf(scalars[id]);
    }
    size_t best = newStage;
    int64_t most = minCommonCost - 1;
    for (auto [stage, cost] : costInCommon)
      if (cost > most && sizes[stage].reductions < maxReductions &&
          sizes[stage].instrs < maxStageInstrs / 4)
        std::tie(best, most) = {stage, cost};
    ++sizes[best].reductions;
    for (InstrId id : terms)
      if (auto [entry, isNew] = owners.try_emplace(id, best);
          isNew || std::exchange(entry->second, best) != best)
        ++sizes[best].instrs;
    return best;
  }

private:
  struct Size {
    int64_t reductions = 0, instrs = 0;
  };

  MapBuilder scalars;
  /// The last stage that computes each term.
  DenseMap<InstrId, size_t> owners;
  DenseMap<size_t, Size> sizes;
};

/// Whether the terms of a reduction take enough arithmetic to be worth sharing.
bool hasCostlyTerms(dag::MapOp map) {
  constexpr int64_t minCost = 14;
  int64_t cost = 0;
  for (const Instr &instr : exprOf(map).instrs)
    if (isInexact(instr.type) && !scalar::isRead(instr))
      cost += scalar::costOf(instr);
  return exprOf(map).root().op == Opcode::Reduce && cost >= minCost;
}

} // namespace

MapBody Stage::merge(MapBuilder &builder) const {
  llvm::SmallDenseMap<Value, InstrId, 16> values;
  Indices indices = builder.indices();
  for (dag::MapOp map : maps) {
    InstrId value = builder.instantiate(
        map, indices, [&](Value array, ArrayRef<InstrId> at) {
          auto found = values.find(array);
          return found == values.end() ? builder.read(array, at)
                                       : found->second;
        });
    values[map] = value;
  }
  return builder.body(llvm::map_to_vector(
      results, [&](Value result) { return values.at(result); }));
}

std::vector<Stage>
cutIntoStages(ArrayRef<dag::MapOp> maps,
              function_ref<int64_t(dag::MapOp)> maxPerStage) {
  SmallVector<dag::MapOp> group = sortDepthFirst(maps);
  Positions positions = positionsOf(group);
  std::vector<int64_t> after = stagesAfter(group, positions);

  struct OpenStage {
    size_t number = 0;
    int64_t room = 0;
  };
  // Maps can share a stage if they agree in the number of stages after them, in
  // their axis of rows and shape, and, for reductions, in their expression.
  using Key = std::tuple<int64_t, std::optional<int64_t>, Shape, const Expr *>;
  std::map<Key, OpenStage> open;
  std::map<Key, CommonTerms> costly;
  std::vector<Stage> stages;
  std::vector<size_t> stageOf;
  for (auto [k, map] : llvm::enumerate(group)) {
    const Expr &expr = exprOf(map);
    bool isAlone = needsOwnStage(map);
    Key key{after[k], dag::rowAxisMark.valueOf(map),
            Shape(dag::shapeOf(map->getResult(0))), nullptr};
    if (maxPerStage && hasCostlyTerms(map)) {
      stageOf.push_back(costly.try_emplace(key, dag::shapeOf(map))
                            .first->second.findStage(map, stages.size()));
      stages.resize(std::max(stages.size(), stageOf.back() + 1));
      stages[stageOf.back()].maps.push_back(map);
      continue;
    }
    std::get<const Expr *>(key) = isAlone ? &expr : nullptr;
    OpenStage &stage = open[key];
    if (stage.room <= 0) {
      stage = {stages.size(), maxStageInstrs};
      if (isAlone)
        stage.room = maxPerStage && scalar::hasReduction(expr) &&
                             expr.instrs.size() <= maxSharedInstrs
                         ? std::min(maxPerStage(map), maxSharedReductions)
                         : 1;
      stages.emplace_back();
    }
    stage.room -= isAlone ? 1 : sizeInStage(map, positions);
    stages[stage.number].maps.push_back(map);
    stageOf.push_back(stage.number);
  }

  std::vector<SmallVector<size_t>> producers(stages.size());
  for (auto [k, map] : llvm::enumerate(group)) {
    bool isResult = isMaterialized(map) || map->use_empty();
    for (Operation *user : map->getUsers()) {
      auto found = positions.find(user);
      if (found != positions.end() && stageOf[found->second] == stageOf[k])
        continue;
      isResult = true;
      if (found != positions.end())
        producers[stageOf[found->second]].push_back(stageOf[k]);
    }
    if (isResult)
      stages[stageOf[k]].results.push_back(map->getResult(0));
  }
  assert(
      llvm::none_of(stages, [](const Stage &s) { return s.results.empty(); }) &&
      "the last map of a stage is a result");
  std::vector<Stage> ordered;
  for (size_t stage : depthFirstOrder(producers))
    ordered.push_back(std::move(stages[stage]));
  return ordered;
}

} // namespace dagplan::conversion
