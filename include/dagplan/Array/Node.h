// The nodes from which a lazy array's graph is built. A node's value never
// changes, so any number of arrays and later nodes can share it.
//
// Nothing in this library is thread-safe. Python's global lock protects it.

#pragma once

#include "dagplan/Rules/Shapes.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace dagplan::array {

struct Node;

/// A counted reference. Dropping the last one frees the graph behind the node
/// without recursion, however deep that is.
class NodeRef {
public:
  NodeRef() = default;
  explicit NodeRef(Node *node);
  NodeRef(const NodeRef &other) : NodeRef(other.node) {}
  NodeRef(NodeRef &&other) noexcept
      : node(std::exchange(other.node, nullptr)) {}
  NodeRef &operator=(NodeRef other) noexcept {
    std::swap(node, other.node);
    return *this;
  }
  ~NodeRef();

  Node *get() const { return node; }
  Node *operator->() const { return node; }
  Node &operator*() const { return *node; }
  explicit operator bool() const { return node != nullptr; }

private:
  Node *node = nullptr;
};

using Operands = std::vector<NodeRef>;

/// A place in the user's program, in a form that only the front end can read.
struct Source {
  uint32_t function = 0, offset = 0;
  /// The whole call stack, or 0 if it was not recorded.
  uint32_t stack = 0;
};

/// An object of the front end, which a node keeps alive.
using Payload = std::shared_ptr<void>;

struct Node {
  enum class Kind : uint8_t {
    /// Data that the program gave. It always has a `value`.
    Data,
    /// An argument of a function that is being traced. Its payload names it.
    Argument,
    /// A scalar that is written into the expression of the node that reads it.
    Literal,
    /// A map that applies the operator `op` of the graph format to its
    /// operands.
    Elementwise,
    /// The op `op` of the graph format, with the JSON members in `fields`.
    Operation,
    /// A send or a receive. Its payload gives its peer and tag.
    Message,
    /// A call of an external kernel, whose JSON object is in `fields`.
    Extern,
  };

  rules::ShapeRef shape() const { return *extents; }
  rules::TypeRef type() const { return {dtype, shape()}; }
  int64_t bytes() const;

  /// Records the node's value, and drops the graph that led to it. The value
  /// must never change. Values of one type with the same `address` are equal.
  void setValue(Payload owner, const void *address);
  /// Records that a send has happened. It then only passes on its second
  /// operand.
  void finishSend();
  /// Computes the three fields below from the operands again.
  void summarizeOperands();

  /// The longest chain of unevaluated nodes that ends here, and whether an
  /// argument or a message is among them. An evaluation does not update later
  /// nodes, so the depth and `needsMessage` are only upper bounds.
  uint32_t depth = 0;
  bool needsArgument = false, needsMessage = false;

  Kind kind = Kind::Data;
  DType dtype = DType::Bool;
  /// Whether it stands for a Python scalar, which takes the dtype of the array
  /// that it meets.
  bool isWeak = false;
  /// Whether the program asks for the array to be in memory.
  bool isStored = false;
  uint32_t references = 0;
  /// Nodes are numbered in the order of their creation.
  uint64_t number = 0;
  Source source;

  /// Nodes of one shape usually share this, which makes comparing shapes quick.
  std::shared_ptr<const std::vector<int64_t>> extents;
  Operands operands;
  std::string op, fields, label;
  /// What the node does, if it is a check that the program did not write.
  const char *purpose = nullptr;
  /// The bytes of a literal. If it has `fields`, those are its text instead,
  /// and it is part of the graph's structure.
  std::array<char, 16> literal{};
  Payload payload, value;
  const void *address = nullptr;

  /// A walk of the graph keeps its own number and the node's position here.
  uint64_t walk = 0;
  uint32_t position = 0;
};

/// Returns a node whose other fields the caller fills in.
NodeRef createNode(Node::Kind kind, rules::TypeRef type,
                   Operands operands = {});
/// Returns the number that the next node will get.
uint64_t nextNodeNumber();

inline NodeRef::NodeRef(Node *node) : node(node) {
  if (node)
    ++node->references;
}

} // namespace dagplan::array
