#include "RowAxes.h"
#include "Schedule.h"
#include "dagplan/Transforms/Fusion/Passes.h"

#include <map>

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_FORMGROUPS
#include "dagplan/Transforms/Fusion/Passes.h.inc"

namespace {

using Node = Schedule::Node;

void chooseRowAxes(Schedule &schedule) {
  // The axis by which a value's readers tile it; empty once they disagree.
  DenseMap<Value, std::optional<int64_t>> wanted;
  for (Node &node : llvm::reverse(schedule.nodes)) {
    auto map = dyn_cast<dag::MapOp>(node.op);
    if (!map)
      continue;
    Reads reads(map);
    node.rowAxis = chooseRowAxis(map, reads, wanted.lookup(map));
    node.isShapeless = reads.isShapeless;
    for (const Read &read : reads.all) {
      std::optional<int64_t> rows =
          node.rowAxis ? read.followsRows(*node.rowAxis) : std::nullopt;
      // A gather reads from memory in any layout, and so has no wish.
      if (node.rowAxis && !rows)
        continue;
      std::optional<int64_t> &wish =
          wanted.try_emplace(read.array, rows).first->second;
      if (wish != rows)
        wish.reset();
    }
  }
}

void findBarriers(Schedule &schedule) {
  for (Node &node : schedule.nodes) {
    llvm::SmallDenseMap<Value, bool> isLocal;
    if (auto map = dyn_cast<dag::MapOp>(node.op))
      for (const Read &read : Reads(map).all) {
        const Node &producer = schedule.producerOf(read.array);
        bool staysInTile =
            node.rowAxis
                ? producer.rowAxis &&
                      read.followsRows(*node.rowAxis) == producer.rowAxis
                : !producer.rowAxis && read.isElementwise;
        isLocal.try_emplace(read.array, true).first->second &=
            staysInTile && isa<dag::MapOp>(producer.op);
      }
    for (Value operand : node.op->getOperands())
      node.needsBarrier.push_back(!isLocal.lookup(operand));
  }
}

/// Maps with equal keys can share their tiles.
using TileKey = std::pair<bool, Shape>;

TileKey tileKeyOf(const Node &node) {
  ArrayRef<int64_t> shape = dag::shapeOf(node.op->getResult(0));
  return {node.rowAxis.has_value(),
          Shape(node.rowAxis ? shape.slice(*node.rowAxis, 1) : shape)};
}

/// The last maps of a part run together, at the first level that suits all with
/// their key, because they tend to have much in common. All else runs as late
/// as it can: beside its first reader, where it need not be stored.
void assignLevels(Schedule &schedule) {
  auto forEachProducer = [&](Node &node, auto visit) {
    for (auto [operand, needsBarrier] :
         llvm::zip_equal(node.op->getOperands(), node.needsBarrier))
      if (Node &producer = schedule.producerOf(operand);
          producer.part == node.part)
        visit(producer, int64_t{needsBarrier});
  };
  for (Node &node : schedule.nodes) {
    node.level = isa<dag::MapOp>(node.op) ? 1 : 0;
    forEachProducer(node, [&](Node &producer, int64_t gap) {
      node.level = std::max(node.level, producer.level + gap);
    });
  }
  std::map<std::pair<int64_t, TileKey>, int64_t> lastLevels;
  for (Node &node : schedule.nodes)
    if (isa<dag::MapOp>(node.op)) {
      int64_t &last = lastLevels[{node.part, tileKeyOf(node)}];
      last = std::max(last, node.level);
    }
  DenseSet<Node *> isRead;
  for (Node &node : llvm::reverse(schedule.nodes)) {
    if (isa<dag::MapOp>(node.op) && !isRead.contains(&node))
      node.level = lastLevels[{node.part, tileKeyOf(node)}];
    if (isa<dag::SendOp>(node.op)) {
      node.level = INT64_MAX;
      continue;
    }
    forEachProducer(node, [&](Node &producer, int64_t gap) {
      if (!isa<dag::RecvOp>(producer.op) && (isRead.insert(&producer).second ||
                                             node.level - gap < producer.level))
        producer.level = node.level - gap;
    });
  }
}

/// Every op that is no map is a group by itself.
void assignGroups(Schedule &schedule) {
  using Time = std::pair<int64_t, int64_t>;
  std::map<Time, std::vector<Node *>> levels;
  for (Node &node : schedule.nodes)
    levels[{node.part, node.level}].push_back(&node);
  for (const auto &[time, nodes] : levels) {
    std::map<TileKey, size_t> numbers;
    for (Node *node : nodes) {
      node->group = schedule.groups.size();
      if (isa<dag::MapOp>(node->op))
        node->group =
            numbers.try_emplace(tileKeyOf(*node), node->group).first->second;
      if (node->group == schedule.groups.size())
        schedule.groups.emplace_back();
      schedule.groups[node->group].push_back(node);
    }
  }
}

/// Such a group gains nothing from tiles that would repay the transposes.
bool isFlat(ArrayRef<Node *> group) {
  auto shapeOf = [](const Node *node) {
    return dag::shapeOf(node->op->getResult(0));
  };
  return llvm::all_of(group, [&](const Node *node) {
    return node->isShapeless && shapeOf(node) == shapeOf(group[0]);
  });
}

void writeGroups(const Schedule &schedule, Block &block) {
  Builder builder(block.getParentOp()->getContext());
  int64_t count = 0;
  for (ArrayRef<Node *> group : schedule.groups) {
    for (Node *node : group)
      node->op->moveBefore(block.getTerminator());
    if (!isa<dag::MapOp>(group[0]->op))
      continue;
    bool isByRows = group[0]->rowAxis && !isFlat(group);
    // Most maps of a group have the same attributes.
    DenseMap<std::pair<Attribute, int64_t>, DictionaryAttr> known;
    for (const Node *node : group) {
      DictionaryAttr old = node->op->getRawDictionaryAttrs();
      int64_t rowAxis = node->rowAxis.value_or(0);
      DictionaryAttr &updated = known[{old, rowAxis}];
      if (!updated) {
        NamedAttrList attrs(old);
        attrs.set(groupAttrName, builder.getI64IntegerAttr(count));
        attrs.erase(rowAxisAttrName);
        if (isByRows)
          attrs.set(rowAxisAttrName, builder.getI64IntegerAttr(rowAxis));
        if (attrs.get(dag::partAttrName))
          attrs.set(dag::partAttrName, builder.getI64IntegerAttr(node->part));
        updated = attrs.getDictionary(builder.getContext());
      }
      node->op->setDiscardableAttrs(updated);
    }
    ++count;
  }
}

struct FormGroupsPass : impl::FormGroupsBase<FormGroupsPass> {
  using Base::Base;

  void runOnOperation() override {
    Block &block = *getOperation().getBody();
    Schedule schedule;
    for (Operation &op : block.without_terminator())
      schedule.add(&op,
                   {.part = integerAttr(&op, dag::partAttrName).value_or(0)});
    chooseRowAxes(schedule);
    findBarriers(schedule);
    assignLevels(schedule);
    assignGroups(schedule);
    recomputeAcrossGroups(schedule, storeCost);
    writeGroups(schedule, block);
    eraseDeadNodes(block);
  }
};

} // namespace
} // namespace dagplan::fusion
