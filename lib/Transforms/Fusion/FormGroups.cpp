#include "RowAxes.h"
#include "dagplan/Transforms/Fusion/Passes.h"

#include <deque>
#include <map>

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_FORMGROUPS
#include "dagplan/Transforms/Fusion/Passes.h.inc"

namespace {

struct Node {
  Operation *op;
  int64_t part = 0;
  std::optional<int64_t> rowAxis;
  bool isShapeless = false;
  /// Operands, and whether a barrier must come between them and this node.
  SmallVector<std::pair<size_t, bool>, 2> producers;
  /// The number of barriers before it in its part.
  int64_t level = 0;
  size_t group = 0;
};

class Grouper {
public:
  explicit Grouper(Block &block) : block(block) {
    for (Operation &op : block.without_terminator()) {
      positions[&op] = nodes.size();
      nodes.push_back({&op, integerAttr(&op, dag::partAttrName).value_or(0)});
    }
  }

  void run() {
    chooseRowAxes();
    findBarriers();
    assignLevels();
    assignGroups();
    repeatGathers();
    writeGroups();
  }

private:
  size_t positionOf(Value value) const {
    return positions.at(value.getDefiningOp());
  }

  void chooseRowAxes() {
    constexpr int64_t unread = -1;
    // An entry is empty once its readers disagree.
    std::vector<std::optional<int64_t>> wanted(nodes.size(), unread);
    for (size_t k = nodes.size(); k-- > 0;) {
      auto map = dyn_cast<dag::MapOp>(nodes[k].op);
      if (!map)
        continue;
      Reads reads(map);
      std::optional<int64_t> axis = chooseRowAxis(
          map, reads, wanted[k] == unread ? std::nullopt : wanted[k]);
      nodes[k].rowAxis = axis;
      nodes[k].isShapeless = reads.isShapeless;
      for (const Read &read : reads.all) {
        std::optional<int64_t> rows =
            axis ? read.followsRows(*axis) : std::nullopt;
        // A gather reads from memory in any layout, and so has no wish.
        if (axis && !rows)
          continue;
        std::optional<int64_t> &wish = wanted[positionOf(read.array)];
        wish = wish == unread || wish == rows ? rows : std::nullopt;
      }
    }
  }

  void findBarriers() {
    for (Node &node : nodes) {
      auto map = dyn_cast<dag::MapOp>(node.op);
      if (!map) {
        for (Value operand : node.op->getOperands())
          node.producers.emplace_back(positionOf(operand), true);
        continue;
      }
      for (const Read &read : Reads(map).all) {
        const Node &producer = nodes[positionOf(read.array)];
        bool isLocal = node.rowAxis ? producer.rowAxis &&
                                          read.followsRows(*node.rowAxis) ==
                                              producer.rowAxis
                                    : !producer.rowAxis && read.isElementwise;
        node.producers.emplace_back(positionOf(read.array),
                                    !isLocal || !isa<dag::MapOp>(producer.op));
      }
    }
  }

  /// What nothing in its part reads runs as early as it can, and all else as
  /// late as it can: beside its first reader, where it need not be stored.
  void assignLevels() {
    for (Node &node : nodes) {
      node.level = isa<dag::MapOp>(node.op) ? 1 : 0;
      for (auto [position, needsBarrier] : node.producers)
        if (nodes[position].part == node.part)
          node.level =
              std::max(node.level, nodes[position].level + needsBarrier);
    }
    std::vector<int64_t> latest(nodes.size(), INT64_MAX);
    for (size_t k = nodes.size(); k-- > 0;) {
      Node &node = nodes[k];
      if (isa<dag::SendOp>(node.op)) {
        node.level = INT64_MAX;
        continue;
      }
      if (latest[k] != INT64_MAX && !isa<dag::RecvOp>(node.op))
        node.level = latest[k];
      for (auto [position, needsBarrier] : node.producers)
        if (nodes[position].part == node.part)
          latest[position] =
              std::min(latest[position], node.level - needsBarrier);
    }
  }

  void assignGroups() {
    // Part, level, whether by rows, and the rows or the whole shape.
    using Key = std::tuple<int64_t, int64_t, bool, Shape>;
    std::map<Key, size_t> numbers;
    for (auto [position, node] : llvm::enumerate(nodes)) {
      node.group = groups.size();
      if (auto map = dyn_cast<dag::MapOp>(node.op)) {
        ArrayRef<int64_t> shape = dag::shapeOf(map);
        Key key{node.part, node.level, node.rowAxis.has_value(),
                Shape(node.rowAxis ? shape.slice(*node.rowAxis, 1) : shape)};
        node.group = numbers.try_emplace(key, groups.size()).first->second;
      }
      if (node.group == groups.size())
        groups.emplace_back();
      groups[node.group].push_back(position);
    }
  }

  /// Gathering again from an array that is in memory anyway beats storing the
  /// gathered values for a later group.
  bool isRepeatable(const Node &node) const {
    auto map = dyn_cast<dag::MapOp>(node.op);
    return map && !isMaterialized(map) && exprOf(map).root().op == Opcode::At;
  }

  void repeatGathers() {
    for (auto [group, members] : llvm::enumerate(groups)) {
      DenseMap<Value, Value> copies;
      std::vector<size_t> withCopies;
      for (size_t member : members) {
        for (OpOperand &operand : nodes[member].op->getOpOperands()) {
          Node gather = nodes[positionOf(operand.get())];
          const Node &reader = nodes[member];
          if (gather.group == group || !isRepeatable(gather) ||
              !isa<dag::MapOp>(reader.op) || gather.rowAxis != reader.rowAxis ||
              dag::shapeOf(operand.get()) !=
                  dag::shapeOf(reader.op->getResult(0)) ||
              llvm::any_of(reader.producers, [&](auto producer) {
                return producer.second &&
                       producer.first == positionOf(operand.get());
              }))
            continue;
          Value &copy = copies[operand.get()];
          if (!copy) {
            gather.op = OpBuilder(reader.op).clone(*gather.op);
            gather.part = reader.part;
            gather.level = reader.level;
            gather.group = group;
            copy = gather.op->getResult(0);
            positions[gather.op] = nodes.size();
            withCopies.push_back(nodes.size());
            nodes.push_back(gather);
          }
          operand.set(copy);
        }
        withCopies.push_back(member);
      }
      members = std::move(withCopies);
    }
  }

  /// Such a group gains nothing from tiles that would repay the transposes.
  bool isFlat(ArrayRef<size_t> members) const {
    auto shapeOf = [&](size_t member) {
      return dag::shapeOf(nodes[member].op->getResult(0));
    };
    return llvm::all_of(members, [&](size_t member) {
      return nodes[member].isShapeless &&
             shapeOf(member) == shapeOf(members[0]);
    });
  }

  void writeGroups() {
    llvm::stable_sort(groups, [&](const auto &a, const auto &b) {
      return std::tie(nodes[a[0]].part, nodes[a[0]].level) <
             std::tie(nodes[b[0]].part, nodes[b[0]].level);
    });
    Builder builder(block.getParentOp()->getContext());
    StringAttr groupName = builder.getStringAttr(groupAttrName);
    StringAttr rowAxisName = builder.getStringAttr(rowAxisAttrName);
    int64_t count = 0;
    for (ArrayRef<size_t> members : groups) {
      for (size_t member : members)
        nodes[member].op->moveBefore(block.getTerminator());
      if (!isa<dag::MapOp>(nodes[members[0]].op))
        continue;
      bool isByRows = nodes[members[0]].rowAxis && !isFlat(members);
      IntegerAttr number = builder.getI64IntegerAttr(count++);
      for (size_t member : members) {
        const Node &node = nodes[member];
        NamedAttrList attrs(node.op->getDiscardableAttrDictionary());
        attrs.set(groupName, number);
        attrs.erase(rowAxisName);
        if (isByRows)
          attrs.set(rowAxisName,
                    builder.getI64IntegerAttr(node.rowAxis.value_or(0)));
        if (attrs.get(dag::partAttrName))
          attrs.set(dag::partAttrName, builder.getI64IntegerAttr(node.part));
        node.op->setDiscardableAttrs(attrs.getDictionary(builder.getContext()));
      }
    }
  }

  Block &block;
  std::deque<Node> nodes;
  DenseMap<Operation *, size_t> positions;
  std::vector<std::vector<size_t>> groups;
};

struct FormGroupsPass : impl::FormGroupsBase<FormGroupsPass> {
  void runOnOperation() override {
    Block &block = *getOperation().getBody();
    Grouper(block).run();
    eraseDeadNodes(block);
  }
};

} // namespace
} // namespace dagplan::fusion
