// Creates and frees nodes, and replaces them by their values.

#include "dagplan/Array/Node.h"

#include <functional>
#include <numeric>

namespace dagplan::array {
namespace {

uint64_t nodesCreated = 0;

std::shared_ptr<const std::vector<int64_t>>
shareExtents(rules::ShapeRef shape, const Operands &operands) {
  static const auto scalar = std::make_shared<const std::vector<int64_t>>();
  if (shape.empty())
    return scalar;
  for (const NodeRef &operand : operands)
    if (std::ranges::equal(operand->shape(), shape))
      return operand->extents;
  return std::make_shared<const std::vector<int64_t>>(shape.begin(),
                                                      shape.end());
}

} // namespace

NodeRef::~NodeRef() {
  if (!node || --node->references > 0)
    return;
  std::vector<Node *> unused;
  while (true) {
    for (NodeRef &operand : node->operands)
      if (Node *next = std::exchange(operand.node, nullptr);
          --next->references == 0)
        unused.push_back(next);
    delete node;
    if (unused.empty())
      return;
    node = unused.back();
    unused.pop_back();
  }
}

int64_t Node::bytes() const {
  return std::reduce(extents->begin(), extents->end(), itemSize(dtype),
                     std::multiplies());
}

void Node::setValue(Payload owner, const void *data) {
  // Another thread may have evaluated the node meanwhile, and a node has one
  // value.
  if (value)
    return;
  value = std::move(owner);
  address = data;
  // Freeing an operand can run code of the front end, which must find this node
  // whole.
  Operands dropped = std::exchange(operands, {});
  summarizeOperands();
}

void Node::finishSend() {
  if (value || kind != Kind::Message)
    return;
  assert(op == "send" && operands.size() == 2);
  NodeRef sent = std::move(operands.front());
  operands.erase(operands.begin());
  kind = Kind::Operation;
  op = "map";
  fields = R"("expr":"$0")";
  summarizeOperands();
}

void Node::summarizeOperands() {
  depth = 0;
  needsArgument = kind == Kind::Argument;
  needsMessage = kind == Kind::Message && !value;
  for (const NodeRef &operand : operands) {
    depth = std::max(depth, operand->depth + 1);
    needsArgument |= operand->needsArgument;
    needsMessage |= operand->needsMessage;
  }
}

NodeRef createNode(Node::Kind kind, rules::TypeRef type, Operands operands) {
  NodeRef node(new Node());
  node->kind = kind;
  node->dtype = type.dtype;
  node->number = nodesCreated++;
  node->extents = shareExtents(type.shape, operands);
  node->operands = std::move(operands);
  node->summarizeOperands();
  return node;
}

uint64_t nextNodeNumber() { return nodesCreated; }

} // namespace dagplan::array
