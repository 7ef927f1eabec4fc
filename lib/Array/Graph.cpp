// Walks a lazy array's nodes, chooses which of them an evaluation keeps, and
// makes the key under which their plan is cached.

#include "dagplan/Array/Graph.h"

#include <unordered_map>

namespace dagplan::array {
namespace {

using Kind = Node::Kind;

uint64_t walksMade = 0;

/// In elementwise operations, what a node must cost to be worth storing.
constexpr uint32_t minCostToKeep = 8;
/// Nodes are kept up to this many bytes, or up to a multiple of the data if
/// that is more. An array of all pairs of two lists may not fit in memory.
constexpr int64_t minBytesToKeep = 256 << 20, keptPerByteOfData = 8;

uint32_t costOf(const Node &node) {
  bool onlyMovesData =
      node.op == "index" || node.op == "reshape" || node.op == "transpose";
  return node.kind == Kind::Elementwise || onlyMovesData ? 1 : minCostToKeep;
}

bool hasSameType(const Node &a, const Node &b) {
  return a.dtype == b.dtype && std::ranges::equal(a.shape(), b.shape());
}

} // namespace

Graph::Graph(const Operands &roots) {
  uint64_t walk = ++walksMade;
  std::unordered_map<const void *, uint32_t> slotOfAddress;
  auto addData = [&](Node &node) {
    auto [known, isNew] = slotOfAddress.try_emplace(node.address, data.size());
    if (!isNew && hasSameType(*data[known->second], node))
      return known->second;
    data.push_back(&node);
    return uint32_t(data.size() - 1);
  };
  auto add = [&](Node &node) {
    Entry entry{NodeRef(&node), node.value ? Kind::Data : node.kind,
                uint32_t(edges.size()), uint32_t(node.operands.size()), 0};
    auto addTo = [&](std::vector<Node *> &list) {
      entry.slot = list.size();
      list.push_back(&node);
    };
    if (entry.kind == Kind::Data)
      entry.slot = addData(node);
    else if (entry.kind == Kind::Argument)
      addTo(arguments);
    else if (entry.kind == Kind::Message)
      addTo(messages);
    else if (entry.kind == Kind::Literal && node.fields.empty())
      addTo(literals);
    for (const NodeRef &operand : node.operands)
      edges.push_back(operand->position);
    node.summarizeOperands();
    node.position = entries.size();
    entries.push_back(std::move(entry));
  };

  std::vector<std::pair<Node *, size_t>> stack;
  auto visit = [&](Node *node) {
    if (std::exchange(node->walk, walk) != walk)
      stack.emplace_back(node, 0);
  };
  for (const NodeRef &root : roots) {
    for (visit(root.get()); !stack.empty();) {
      auto &[node, next] = stack.back();
      if (next < node->operands.size()) {
        visit(node->operands[next++].get());
      } else {
        add(*node);
        stack.pop_back();
      }
    }
    outputs.push_back(root.get());
    outputEntries.push_back(root->position);
  }
}

void Graph::keepHeldNodes() {
  // The entry itself is one of a node's references within the graph.
  std::vector<uint32_t> innerReferences(entries.size(), 1),
      costs(entries.size());
  for (uint32_t operand : edges)
    ++innerReferences[operand];
  // Each position that is read from an unevaluated array needs its own plan,
  // and a program that reads one element usually goes on to read others.
  std::vector<bool> isOutput(entries.size()), isSampled(entries.size());
  for (uint32_t output : outputEntries) {
    isOutput[output] = true;
    const Entry &entry = entries[output];
    if (entry.node->op == "index" && entry.edgeCount == 1 &&
        entry.node->shape().empty())
      isSampled[edges[entry.firstEdge]] = true;
  }
  int64_t budget = 0;
  for (const Node *node : data)
    budget += keptPerByteOfData * node->bytes();
  budget = std::max(budget, minBytesToKeep);

  for (uint32_t k = 0; k < entries.size(); ++k) {
    const Entry &entry = entries[k];
    Node &node = *entry.node;
    if (isOutput[k] || entry.kind == Kind::Data || entry.kind == Kind::Literal)
      continue;
    uint32_t cost = costOf(node);
    for (uint32_t operand : operandsOf(entry))
      cost = std::min(cost + costs[operand], minCostToKeep);
    bool isWorthKeeping = (cost >= minCostToKeep || isSampled[k]) &&
                          node.references > innerReferences[k] &&
                          node.bytes() <= budget;
    // An external call is no array, so it is its results that are kept.
    if (node.op == "recv" || (isWorthKeeping && entry.kind != Kind::Extern &&
                              entry.kind != Kind::Message)) {
      budget -= node.bytes();
      outputs.push_back(&node);
      outputEntries.push_back(k);
    } else {
      costs[k] = cost;
    }
  }
}

std::string Graph::key() const {
  std::string bytes;
  bytes.reserve(24 * entries.size());
  auto add = [&](const auto &value) {
    bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
  };
  auto addList = [&](const auto &list) {
    add(uint32_t(list.size()));
    bytes.append(reinterpret_cast<const char *>(list.data()),
                 list.size() * sizeof(list[0]));
  };
  addList(outputEntries);
  for (const Entry &entry : entries) {
    const Node &node = *entry.node;
    add(std::array{uint8_t(entry.kind), uint8_t(node.dtype),
                   uint8_t(entry.kind != Kind::Data && node.isStored)});
    if (entry.kind == Kind::Data) {
      add(entry.slot);
      addList(node.shape());
      continue;
    }
    addList(node.op);
    addList(operandsOf(entry));
    // The shape of any other elementwise node follows from its operands.
    if (entry.kind != Kind::Elementwise || node.op == "cast") {
      addList(node.shape());
      addList(node.fields);
    }
    // These can fail in a run, and the message must then name the right line.
    if (entry.edgeCount > 1 && (node.op == "index" || node.op == "scatter"))
      add(std::array{node.source.function, node.source.offset});
  }
  return bytes;
}

Operands Graph::olderMessages(uint64_t number) const {
  Operands found;
  auto consider = [&](uint32_t k) {
    const NodeRef &node = entries[k].node;
    if (node->number < number && node->needsMessage)
      found.push_back(node);
  };
  for (const Entry &entry : entries)
    if (entry.node->number >= number)
      std::ranges::for_each(operandsOf(entry), consider);
  std::ranges::for_each(outputEntries, consider);
  return found;
}

} // namespace dagplan::array
