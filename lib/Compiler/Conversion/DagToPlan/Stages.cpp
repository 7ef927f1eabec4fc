#include "Stages.h"

#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/DepthFirst.h"

#include <map>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Long stages are best: what they spill is one vector and stays in L1, where a
/// cut stores a whole tile. But LLVM's time grows faster than a function does.
constexpr int64_t maxStageInstrs = 4096;
constexpr int64_t bufferCost = 8;
/// A longer batch, or one of longer bodies, gains nothing and is one more
/// kernel.
constexpr int64_t maxBatch = 4;
constexpr size_t maxBatchedInstrs = 32;

using Positions = DenseMap<Operation *, size_t>;

/// For each map, how many stages must follow its own.
std::vector<int64_t> stagesAfter(ArrayRef<dag::MapOp> group,
                                 const Positions &positions) {
  std::vector<int64_t> after(group.size());
  for (size_t k = group.size(); k-- > 0;) {
    dag::MapOp map = group[k];
    for (const Read &read : Reads(map).all) {
      auto found = positions.find(read.array.getDefiningOp());
      if (found == positions.end())
        continue;
      bool canShare = read.isElementwise &&
                      !scalar::hasReduction(exprOf(map)) &&
                      !scalar::hasReduction(exprOf(group[found->second]));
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

int64_t roomTakenBy(dag::MapOp map, const Positions &positions) {
  auto isWork = [](const Instr &instr) {
    return !llvm::is_contained({Opcode::Const, Opcode::Index, Opcode::Operand},
                               instr.op);
  };
  // A buffer's address takes a register too.
  auto isBuffer = [&](Value input) {
    return input.hasOneUse() && !positions.contains(input.getDefiningOp());
  };
  return llvm::count_if(exprOf(map).instrs, isWork) +
         bufferCost * llvm::count_if(map->getOperands(), isBuffer);
}

} // namespace

MapBody Stage::merge(MapBuilder &draft) const {
  llvm::SmallDenseMap<Value, InstrId, 16> values;
  Indices indices = draft.indices();
  for (dag::MapOp map : maps) {
    InstrId value =
        draft.instantiate(map, indices, [&](Value array, ArrayRef<InstrId> at) {
          auto found = values.find(array);
          return found == values.end() ? draft.read(array, at) : found->second;
        });
    values[map] = value;
  }
  return draft.body(llvm::map_to_vector(
      results, [&](Value result) { return values.at(result); }));
}

std::vector<Stage> cutIntoStages(ArrayRef<dag::MapOp> maps,
                                 function_ref<int64_t(dag::MapOp)> batchSize) {
  SmallVector<dag::MapOp> group = sortDepthFirst(maps);
  Positions positions = positionsOf(group);
  std::vector<int64_t> after = stagesAfter(group, positions);

  struct OpenStage {
    size_t number = 0;
    int64_t room = 0;
  };
  using Key = std::tuple<int64_t, std::optional<int64_t>, Shape, const Expr *>;
  std::map<Key, OpenStage> open;
  std::vector<Stage> stages;
  std::vector<size_t> stageOf;
  for (auto [k, map] : llvm::enumerate(group)) {
    const Expr &expr = exprOf(map);
    bool isReduction = scalar::hasReduction(expr);
    OpenStage &stage = open[{after[k], dag::rowAxisMark.valueOf(map),
                             Shape(dag::shapeOf(map->getResult(0))),
                             isReduction ? &expr : nullptr}];
    if (stage.room <= 0) {
      stage = {stages.size(), maxStageInstrs};
      if (isReduction)
        stage.room = batchSize && expr.instrs.size() <= maxBatchedInstrs
                         ? std::min(batchSize(map), maxBatch)
                         : 1;
      stages.emplace_back();
    }
    stage.room -= isReduction ? 1 : roomTakenBy(map, positions);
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
  std::vector<Stage> ordered;
  for (size_t stage : depthFirstOrder(producers))
    ordered.push_back(std::move(stages[stage]));
  return ordered;
}

} // namespace dagplan::conversion
