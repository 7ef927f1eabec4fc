// Schedules the maps of a rank into groups, and writes that schedule into the
// IR. Scheduling/ holds the steps that improve it.

#include "Scheduling/RowAxes.h"
#include "Scheduling/Schedule.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Dialect/Dag/Groups.h"

#include <map>

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_FORMGROUPS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

using Node = Schedule::Node;

/// An array's bytes are capped at this, so that no sum over a graph overflows.
constexpr int64_t maxCountedBytes = int64_t{1} << 36;

void addNodes(Schedule &schedule, Block &block) {
  DenseMap<Operation *, Node *> nodeOfOp;
  for (Operation &op : block) {
    SmallVector<Schedule::Edge, 2> inputs;
    for (Value operand : op.getOperands()) {
      inputs.push_back({nodeOfOp.at(operand.getDefiningOp())});
      if (isa<dag::SendOp, dag::OutputsOp>(op))
        inputs.back().node->isTemporary = false;
    }
    if (isa<dag::OutputsOp>(op))
      return;
    Node &node = schedule.add({.op = &op,
                               .inputs = std::move(inputs),
                               .part = dag::partMark.valueOf(&op).value_or(0)});
    nodeOfOp[&op] = &node;
    node.isTemporary = !node.isGiven() && !isa<dag::RecvOp>(op);
    if (op.getNumResults() == 1 &&
        isa<RankedTensorType>(op.getResultTypes()[0]))
      node.bytes = std::min(maxCountedBytes,
                            dag::sizeOf(op.getResult(0)) *
                                itemSize(dag::dtypeOf(op.getResult(0))));
  }
}

/// Gives each node its level. The final maps of a part that have one tiling
/// tend to have much in common, so they run together, at the first level that
/// suits them all. Every other map runs as late as it can, beside its first
/// reader, where it need not be stored.
void assignLevels(Schedule &schedule) {
  auto forEachProducer = [&](Node &node, auto visit) {
    for (auto [producer, needsBarrier] : node.inputs)
      if (producer->part == node.part)
        visit(*producer, int64_t{needsBarrier});
  };
  DenseMap<std::pair<int64_t, size_t>, int64_t> lastLevels;
  for (Node &node : schedule.nodes) {
    node.level = node.isMap() ? 1 : 0;
    forEachProducer(node, [&](Node &producer, int64_t gap) {
      node.level = std::max(node.level, producer.level + gap);
    });
    if (node.tiling) {
      int64_t &last = lastLevels[{node.part, *node.tiling}];
      last = std::max(last, node.level);
    }
  }
  std::vector<bool> isRead(schedule.nodes.size());
  for (Node &node : llvm::reverse(schedule.nodes)) {
    if (node.tiling && !isRead[node.number])
      node.level = lastLevels[{node.part, *node.tiling}];
    if (isa<dag::SendOp>(node.op)) {
      node.level = INT64_MAX;
      continue;
    }
    forEachProducer(node, [&](Node &producer, int64_t gap) {
      if (isa<dag::RecvOp>(producer.op))
        return;
      if (!isRead[producer.number] || node.level - gap < producer.level)
        producer.level = node.level - gap;
      isRead[producer.number] = true;
    });
  }
}

void assignGroups(Schedule &schedule) {
  using Time = std::pair<int64_t, int64_t>;
  std::map<Time, std::vector<Node *>> levels;
  for (Node &node : schedule.nodes)
    levels[node.isGiven() ? Time(-1, 0) : Time(node.part, node.level)]
        .push_back(&node);
  for (const auto &[time, nodes] : levels) {
    llvm::SmallDenseMap<size_t, size_t> numbers;
    for (Node *node : nodes) {
      node->group = schedule.groups.size();
      if (node->tiling)
        node->group =
            numbers.try_emplace(*node->tiling, node->group).first->second;
      if (node->group == schedule.groups.size())
        schedule.groups.emplace_back();
      schedule.groups[node->group].push_back(node);
    }
  }
}

/// Whether tiling a group by rows would cost transposes and gain nothing. Its
/// maps must have one shape, and read each other only element by element.
bool isBetterDense(ArrayRef<Node *> group, const codegen::Machine &machine) {
  ArrayRef<int64_t> shape = dag::shapeOf(group[0]->map());
  if (llvm::any_of(group, [&](const Node *node) {
        return dag::shapeOf(node->map()) != shape;
      }))
    return false;
  if (llvm::all_of(group, std::mem_fn(&Node::isShapeless)))
    return true;
  // A larger group does enough work to repay its transposes.
  constexpr size_t maxMaps = 64;
  if (machine.gpu || group.size() > maxMaps)
    return false;
  llvm::SmallPtrSet<Operation *, 16> members;
  llvm::SmallDenseSet<Value> transposed;
  double elementsTransposed = 0, elementsRead = 0;
  bool areAlongMemory = true;
  for (const Node *node : group) {
    Reads reads(node->map());
    scalar::Scopes scopes(exprOf(node->map()));
    for (const Read &read : reads.all) {
      bool isMember = members.contains(read.array.getDefiningOp());
      if (isMember && !read.isElementwise)
        return false;
      if (isMember)
        continue;
      elementsRead += scopes.tripsOf(read.id) * double(llvm::product_of(shape));
      if (read.followsRows(*node->rowAxis) &&
          transposed.insert(read.array).second)
        elementsTransposed += double(dag::sizeOf(read.array));
    }
    areAlongMemory &= readsAlongLines(node->map(), reads, machine.caches) ||
                      reducesInputOnce(node->map(), reads) ||
                      takesShortRows(node->map(), reads);
    members.insert(node->op);
  }
  // Whole rows are transposed, even if only a column or two are read.
  return areAlongMemory || elementsTransposed > 8 * elementsRead;
}

/// Sets the row axis and the part of each map of a group.
void markMaps(ArrayRef<Node *> group, bool isByRows) {
  Builder builder(group[0]->op);
  // Most maps of a group have the same attributes, and can share a dictionary.
  DenseMap<std::pair<Attribute, int64_t>, DictionaryAttr> known;
  for (const Node *node : group) {
    assert(node->part == group[0]->part && "a group lies within one part");
    int64_t rowAxis = node->rowAxis.value_or(0);
    DictionaryAttr &updated =
        known[{node->op->getRawDictionaryAttrs(), rowAxis}];
    if (updated) {
      node->op->setDiscardableAttrs(updated);
      continue;
    }
    dag::rowAxisMark.take(node->op);
    if (isByRows)
      dag::rowAxisMark.set(node->op, builder.getI64IntegerAttr(rowAxis));
    if (dag::partMark.of(node->op))
      dag::partMark.set(node->op, builder.getI64IntegerAttr(node->part));
    updated = node->op->getRawDictionaryAttrs();
  }
}

/// Sorts the ops into the order of the schedule, and wraps its groups of maps.
void applySchedule(Schedule &schedule, dag::RankOp rank) {
  for (ArrayRef<Node *> group : schedule.groups)
    if (group[0]->isMap())
      markMaps(group,
               group[0]->rowAxis && !isBetterDense(group, schedule.machine));
  for (Schedule::Group &group : llvm::reverse(schedule.groups))
    for (Node *node : llvm::reverse(group))
      if (isDeadNode(node->op))
        std::exchange(node->op, nullptr)->erase();
  for (ArrayRef<Node *> group : schedule.groups) {
    SmallVector<dag::MapOp> maps;
    for (Node *node : group) {
      if (!node->op)
        continue;
      node->op->moveBefore(rank.getOutputs());
      if (node->isMap())
        maps.push_back(node->map());
    }
    if (!maps.empty())
      dag::createGroup(maps);
  }
  dag::groupedMark.set(rank, UnitAttr::get(rank.getContext()));
}

struct FormGroupsPass : impl::FormGroupsBase<FormGroupsPass> {
  using Base::Base;

  void runOnOperation() override {
    Schedule schedule{machine};
    addNodes(schedule, *getOperation().getBody());
    chooseTilings(schedule);
    if (earlyTiles)
      rejoinParts(schedule);
    assignLevels(schedule);
    assignGroups(schedule);
    recomputeAcrossGroups(schedule, storeCost);
    schedule.findReaders();
    orderGroups(schedule);
    hoistMaps(schedule, storeCost);
    applySchedule(schedule, getOperation());
  }

  codegen::Machine machine = codegen::typicalCpu();
};

} // namespace

std::unique_ptr<Pass> createFormGroups(const codegen::Machine &machine,
                                       double storeCost, bool earlyTiles) {
  auto pass = std::make_unique<FormGroupsPass>(
      FormGroupsOptions{storeCost, earlyTiles});
  pass->machine = machine;
  return pass;
}

} // namespace dagplan::fusion
