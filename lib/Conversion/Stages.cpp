#include "Stages.h"

#include "dagplan/Scalar/Scopes.h"

#include <map>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Long stages are best: what they spill is one vector and stays in L1, where a
/// cut stores a whole tile. But LLVM's time grows faster than a function does.
constexpr int64_t maxStageInstrs = 4096;
constexpr int64_t bufferCost = 8;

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

/// Each item comes right after those that it reads.
std::vector<size_t> depthFirstOrder(ArrayRef<SmallVector<size_t>> producers) {
  std::vector<bool> isRead(producers.size());
  for (ArrayRef<size_t> list : producers)
    for (size_t producer : list)
      isRead[producer] = true;
  std::vector<size_t> order;
  std::vector<size_t> nextProducer(producers.size());
  std::vector<bool> isSeen(producers.size());
  for (size_t sink = 0; sink < producers.size(); ++sink) {
    if (isRead[sink])
      continue;
    for (SmallVector<size_t> stack{sink}; !stack.empty();) {
      size_t item = stack.back();
      if (nextProducer[item] == producers[item].size()) {
        order.push_back(stack.pop_back_val());
      } else if (size_t next = producers[item][nextProducer[item]++];
                 !isSeen[next]) {
        isSeen[next] = true;
        stack.push_back(next);
      }
    }
  }
  return order;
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

} // namespace

MapBody Stage::merge(MapDraft &draft) const {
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

std::vector<Stage> cutIntoStages(ArrayRef<dag::MapOp> maps) {
  SmallVector<dag::MapOp> group = sortDepthFirst(maps);
  Positions positions = positionsOf(group);
  std::vector<int64_t> after = stagesAfter(group, positions);

  struct OpenStage {
    size_t number = 0;
    int64_t room = 0;
  };
  using Key = std::tuple<int64_t, std::optional<int64_t>, Shape>;
  std::map<Key, OpenStage> open;
  std::vector<Stage> stages;
  std::vector<size_t> stageOf;
  for (auto [k, map] : llvm::enumerate(group)) {
    OpenStage alone;
    OpenStage &stage = scalar::hasReduction(exprOf(map))
                           ? alone
                           : open[{after[k], integerAttr(map, rowAxisAttrName),
                                   Shape(dag::shapeOf(map->getResult(0)))}];
    if (stage.room <= 0) {
      stage = {stages.size(), maxStageInstrs};
      stages.emplace_back();
    }
    stage.room -= llvm::count_if(exprOf(map).instrs, [](const Instr &instr) {
      return instr.op >= Opcode::At;
    });
    // A buffer's address takes a register too.
    stage.room -=
        bufferCost * llvm::count_if(map->getOperands(), [&](Value input) {
          return input.hasOneUse() &&
                 !positions.contains(input.getDefiningOp());
        });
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
