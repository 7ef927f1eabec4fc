// Updates the counts of uses and the ready maps as nodes are placed.

#include "Frontier.h"

using namespace mlir;

namespace dagplan::fusion {

Frontier::Frontier(const Schedule &schedule)
    : firstNumber(schedule.groups.size()), states(schedule.nodes.size()) {
  int position = 0;
  for (const Schedule::Group &group : schedule.groups)
    for (const Node *node : group) {
      auto uses = static_cast<int>(node->readers.size());
      // A value that is sent stays in memory from when it is computed, so it is
      // never ready to move up.
      bool isFixed =
          !node->isMap() ||
          (!node->isTemporary && llvm::any_of(node->readers, [](auto reader) {
            return isa<dag::SendOp>(reader.node->op);
          }));
      states[node->number] = {.position = position++,
                              .laterUses = uses,
                              .blockedUses = uses,
                              .blockers = int(node->inputs.size()) + isFixed};
    }
  for (const Schedule::Group &group : schedule.groups)
    for (const Node *node : group)
      if (node->isMap() && node->inputs.empty() &&
          states[node->number].blockers == 0)
        markReady(*node);
}

void Frontier::markReady(const Node &first) {
  for (SmallVector<const Node *> stack{&first}; !stack.empty();) {
    const Node *node = stack.pop_back_val();
    states[node->number].isReady = true;
    for (const Schedule::Edge &input : node->inputs)
      --states[input.node->number].blockedUses;
    for (auto [reader, needsBarrier] : node->readers)
      if (!needsBarrier && --states[reader->number].blockers == 0)
        stack.push_back(reader);
  }
}

void Frontier::place(Node &node) {
  assert(!isPlaced(node) && "a node is placed once");
  if (!states[node.number].isReady)
    markReady(node);
  node.group = openGroup();
  members.push_back(&node);
  if (laterUses(node) > 0)
    live += node.scratchBytes();
  for (auto [producer, needsBarrier] : node.inputs) {
    --states[producer->number].laterUses;
    if (!isInOpenGroup(*producer))
      read.insert(producer);
    else if (laterUses(*producer) == 0)
      live -= producer->scratchBytes();
  }
}

SmallVector<Frontier::Node *> Frontier::touched() const {
  SmallVector<Node *> arrays;
  for (Node *node : llvm::concat<Node *const>(members, read))
    if (laterUses(*node) > 0)
      arrays.push_back(node);
  return arrays;
}

void Frontier::closeGroup() {
  if (members.empty())
    return;
  for (const Node *node : read)
    if (laterUses(*node) == 0)
      live -= node->scratchBytes();
  for (const Node *node : members)
    for (auto [reader, needsBarrier] : node->readers)
      if (needsBarrier && --states[reader->number].blockers == 0)
        markReady(*reader);
  groups.push_back(std::exchange(members, {}));
  read = {};
}

} // namespace dagplan::fusion
