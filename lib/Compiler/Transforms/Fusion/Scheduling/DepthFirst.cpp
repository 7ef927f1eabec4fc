// Finds a depth-first order with an explicit stack, since graphs can be very
// deep.

#include "dagplan/Compiler/Transforms/Fusion/DepthFirst.h"

using namespace mlir;

namespace dagplan::fusion {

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
  assert(order.size() == producers.size() && "the items have no cycle");
  return order;
}

} // namespace dagplan::fusion
