// Gives a group its own copies of cheap maps from earlier groups, so that their
// values need not go through memory.

#include "Schedule.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Grids.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

using Node = Schedule::Node;

class GroupRecomputer {
public:
  GroupRecomputer(Schedule &schedule, size_t group, size_t firstOfWavefront,
                  double storeCost)
      : schedule(schedule), group(group), firstOfWavefront(firstOfWavefront),
        storeCost(storeCost) {}

  void run() {
    // Earlier values are decided first, so that the later ones can be computed
    // from those that are stored.
    SmallVector<std::pair<Node *, Node *>> uses;
    for (Node *member : schedule.groups[group])
      for (auto [producer, needsBarrier] : member->inputs)
        if (!needsBarrier && producer->group != group)
          uses.emplace_back(producer, member);
    llvm::sort(uses, [](auto a, auto b) {
      return std::pair(a.first->number, a.second->number) <
             std::pair(b.first->number, b.second->number);
    });
    for (auto [producer, member] : uses)
      if (!copies.contains(producer) &&
          (!canCopy(*producer) || !copyCone(*producer, *member))) {
        producer->isStored = true;
        alreadyRead.insert(producer);
      }
    for (Node *member : schedule.groups[group])
      useCopies(*member);
    schedule.groups[group] = std::move(members);
  }

private:
  static bool canCopy(const Node &node) {
    return !node.isStored && !scalar::hasReduction(exprOf(node.map()));
  }

  bool staysInRing(const Node &node) const {
    return node.group >= firstOfWavefront && !node.rowAxis &&
           isCheapToStore(dag::shapeOf(node.map()), schedule.machine,
                          storeCost);
  }
  double timeToWrite(const Node &node) const {
    return staysInRing(node) ? costs.ringStore : costs.write * storeCost;
  }
  double timeToRead(const Node &node) const {
    return staysInRing(node) ? costs.ringStore : costs.read;
  }

  void useCopies(Node &node) {
    for (auto [position, input] : llvm::enumerate(node.inputs))
      if (Node *copy = copies.lookup(input.node); copy && !input.needsBarrier) {
        input.node = copy;
        node.op->setOperand(position, copy->op->getResult(0));
      }
    members.push_back(&node);
  }

  /// Copies `root` and the maps that it needs, unless that costs more than
  /// storing it. What the group already has is free, so values with much in
  /// common tend to be copied together.
  bool copyCone(Node &root, const Node &reader) {
    auto size = [](const Node &node) {
      return static_cast<double>(dag::sizeOf(node.op->getResult(0)));
    };
    constexpr size_t maxNodes = 128;
    double budget = (timeToWrite(root) + timeToRead(root)) * size(root);
    SmallVector<Node *> cone;
    SmallVector<Node *> leaves;
    llvm::SmallDenseSet<Node *, 16> seen;
    SmallVector<std::pair<Node *, unsigned>> stack{{&root, 0}};
    while (!stack.empty()) {
      auto [node, operand] = stack.back();
      if (operand == 0)
        budget -= size(*node) * scalar::Scopes(exprOf(node->map())).cost();
      if (budget < 0 || seen.size() > maxNodes)
        return false;
      if (operand == node->inputs.size()) {
        cone.push_back(stack.pop_back_val().first);
        continue;
      }
      ++stack.back().second;
      auto [next, needsBarrier] = node->inputs[operand];
      if (needsBarrier || copies.contains(next) || alreadyRead.contains(next) ||
          !seen.insert(next).second)
        continue;
      if (canCopy(*next)) {
        stack.emplace_back(next, 0);
      } else {
        budget -= size(*next) * (timeToRead(*next) +
                                 (next->isStored ? 0 : timeToWrite(*next)));
        leaves.push_back(next);
      }
    }

    for (Node *leaf : leaves) {
      leaf->isStored = true;
      alreadyRead.insert(leaf);
    }
    for (Node *original : cone) {
      Node &copy = schedule.add(*original);
      copy.op = OpBuilder(reader.op).clone(*original->op);
      copy.part = reader.part;
      copy.level = reader.level;
      copy.group = group;
      useCopies(copy);
      copies[original] = &copy;
    }
    return true;
  }

  Schedule &schedule;
  /// The groups from `firstOfWavefront` to this one may become one wavefront.
  size_t group, firstOfWavefront;
  double storeCost;
  const codegen::Costs &costs = schedule.machine.costs;
  std::vector<Node *> members;
  DenseMap<Node *, Node *> copies;
  DenseSet<Node *> alreadyRead;
};

/// Whether the node needs all of an array before its readers can start.
bool endsWavefront(const Node *node) {
  return !node->isMap() || (scalar::hasReduction(exprOf(node->map())) &&
                            dag::shapeOf(node->map()).size() < 2);
}

} // namespace

void recomputeAcrossGroups(Schedule &schedule, double storeCost) {
  for (Node &node : schedule.nodes) {
    node.isStored |= !node.isMap() || isMaterialized(node.op);
    for (auto [producer, needsBarrier] : node.inputs)
      producer->isStored |= needsBarrier;
  }
  std::vector<size_t> firstOfWavefront{0};
  for (auto [number, group] : llvm::enumerate(schedule.groups))
    firstOfWavefront.push_back(llvm::any_of(group, endsWavefront)
                                   ? number + 1
                                   : firstOfWavefront.back());
  // Later groups go first, so that a group is copied from while it still reads
  // the original maps.
  for (size_t group = schedule.groups.size(); group-- > 0;)
    GroupRecomputer(schedule, group, firstOfWavefront[group], storeCost).run();
}

} // namespace dagplan::fusion
