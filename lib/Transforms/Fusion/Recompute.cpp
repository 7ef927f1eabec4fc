#include "Schedule.h"
#include "dagplan/Scalar/Scopes.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

using Node = Schedule::Node;

/// In additions per element: to write a value to memory, and to read it back.
constexpr double writeCost = 64;
constexpr double readCost = 32;

class GroupRecomputer {
public:
  GroupRecomputer(Schedule &schedule, size_t group, double storeCost)
      : schedule(schedule), group(group), storeCost(storeCost) {}

  void run() {
    for (Node *member : schedule.groups[group]) {
      for (OpOperand &operand : member->op->getOpOperands()) {
        Node &producer = schedule.producerOf(operand.get());
        if (member->needsBarrier[operand.getOperandNumber()] ||
            producer.group == group || copies.contains(&producer))
          continue;
        if (!canCopy(producer) || !copyCone(producer, *member)) {
          producer.isStored = true;
          alreadyRead.insert(&producer);
        }
      }
      useCopies(*member);
    }
    schedule.groups[group] = std::move(members);
  }

private:
  static bool canCopy(const Node &node) {
    return !node.isStored &&
           !scalar::hasReduction(exprOf(cast<dag::MapOp>(node.op)));
  }

  void useCopies(Node &node) {
    for (OpOperand &operand : node.op->getOpOperands())
      if (!node.needsBarrier[operand.getOperandNumber()])
        if (Node *copy = copies.lookup(&schedule.producerOf(operand.get())))
          operand.set(copy->op->getResult(0));
    members.push_back(&node);
  }

  /// Copies `root` and what it needs, unless that is dearer than storing it.
  /// What the group has already is free, so values with much in common follow
  /// each other in.
  bool copyCone(Node &root, const Node &reader) {
    auto size = [](const Node &node) {
      return static_cast<double>(dag::sizeOf(node.op->getResult(0)));
    };
    constexpr size_t maxNodes = 128;
    double budget = (writeCost * storeCost + readCost) * size(root);
    SmallVector<Node *> cone;
    SmallVector<Node *> leaves;
    llvm::SmallDenseSet<Node *, 16> seen;
    SmallVector<std::pair<Node *, unsigned>> stack{{&root, 0}};
    while (!stack.empty()) {
      auto [node, operand] = stack.back();
      if (operand == 0)
        budget -= size(*node) *
                  scalar::Scopes(exprOf(cast<dag::MapOp>(node->op))).cost();
      if (budget < 0 || seen.size() > maxNodes)
        return false;
      if (operand == node->op->getNumOperands()) {
        cone.push_back(stack.pop_back_val().first);
        continue;
      }
      ++stack.back().second;
      Node *next = &schedule.producerOf(node->op->getOperand(operand));
      if (node->needsBarrier[operand] || copies.contains(next) ||
          alreadyRead.contains(next) || !seen.insert(next).second)
        continue;
      if (canCopy(*next)) {
        stack.emplace_back(next, 0);
      } else {
        budget -= size(*next) *
                  (readCost + (next->isStored ? 0 : writeCost * storeCost));
        leaves.push_back(next);
      }
    }

    for (Node *leaf : leaves) {
      leaf->isStored = true;
      alreadyRead.insert(leaf);
    }
    for (Node *original : cone) {
      Node &copy =
          schedule.add(OpBuilder(reader.op).clone(*original->op), *original);
      copy.part = reader.part;
      copy.level = reader.level;
      copy.group = group;
      useCopies(copy);
      copies[original] = &copy;
    }
    return true;
  }

  Schedule &schedule;
  size_t group;
  double storeCost;
  std::vector<Node *> members;
  DenseMap<Node *, Node *> copies;
  DenseSet<Node *> alreadyRead;
};

} // namespace

void recomputeAcrossGroups(Schedule &schedule, double storeCost) {
  for (Node &node : schedule.nodes) {
    node.isStored |= !isa<dag::MapOp>(node.op) || isMaterialized(node.op);
    for (auto [operand, needsBarrier] :
         llvm::zip_equal(node.op->getOperands(), node.needsBarrier))
      schedule.producerOf(operand).isStored |= needsBarrier;
  }
  // Last first: a group is copied from while it still reads the originals.
  for (size_t group = schedule.groups.size(); group-- > 0;)
    GroupRecomputer(schedule, group, storeCost).run();
}

} // namespace dagplan::fusion
