// Keeps a schedule's group numbers and lists of readers current, and measures
// its peak of memory.

#include "Schedule.h"

using namespace mlir;

namespace dagplan::fusion {

using Node = Schedule::Node;

void Schedule::numberGroups() {
  std::erase_if(groups, [](const Group &group) { return group.empty(); });
  for (auto [number, group] : llvm::enumerate(groups))
    for (Node *node : group)
      node->group = number;
}

void Schedule::findReaders() {
  for (Node &node : nodes)
    node.readers.clear();
  for (Group &group : llvm::reverse(groups)) {
    for (Node *&node : llvm::reverse(group)) {
      if (node->isMap() && node->op->use_empty()) {
        node->op->erase();
        node = nullptr;
        continue;
      }
      for (const Edge &input : node->inputs)
        input.node->readers.push_back({node, input.needsBarrier});
    }
    std::erase(group, nullptr);
  }
  numberGroups();
}

int64_t peakOf(ArrayRef<Schedule::Group> groups, size_t end) {
  DenseSet<const Node *> isLive;
  int64_t live = 0;
  int64_t peak = 0;
  for (const Schedule::Group &group : llvm::reverse(groups)) {
    for (const Node *node : group)
      for (const Schedule::Edge &input : node->inputs)
        if (const Node *value = input.node;
            value->isTemporary && value->group != node->group &&
            !value->isReadFrom(end) && isLive.insert(value).second)
          live += value->bytes;
    peak = std::max(peak, live);
    for (const Node *node : group)
      if (node->isReadFrom(end) || isLive.erase(node))
        live -= node->scratchBytes();
  }
  return peak;
}

} // namespace dagplan::fusion
