// The unevaluated nodes behind some arrays, listed so that their plan can be
// found again, or written in the graph format if there is none yet.

#pragma once

#include "dagplan/Array/Node.h"

#include <functional>

namespace dagplan::array {

/// What the text of a graph needs that its nodes do not know.
struct GraphNames {
  /// For each of the graph's `data`, the name of its input or constant. Equal
  /// names share a node.
  std::vector<std::string> data;
  bool dataAreInputs = false;
  /// The input of each of `arguments`.
  std::vector<std::string> arguments;
  /// For each of `literals`, the input that replaces it, or "" if it stays.
  std::vector<std::string> literals;
  /// The JSON members with the peer and the tag of each of `messages`.
  std::vector<std::string> messages;
  std::vector<std::string> outputs;
  /// Returns "file:line", or "".
  std::function<std::string(Source)> describe;
  /// Whether the nodes must be in the order of their creation, with equal ones
  /// apart unless they have the same call stack.
  bool isAsWritten = false;
};

/// It stays valid if its nodes are evaluated meanwhile.
class Graph {
public:
  /// It takes linear time, and makes each node's summary of its operands exact.
  explicit Graph(const Operands &roots);

  /// Adds as outputs the nodes that an evaluation should keep: all receives,
  /// and the costly nodes that something outside the graph still refers to.
  /// Call it right after the constructor. The choice depends only on the graph
  /// and on which nodes are held, so it is the same at each step of a loop.
  void keepHeldNodes();

  /// Returns bytes that are equal only for graphs that differ in nothing but
  /// the values of their data and literals, and the peers and tags of their
  /// messages.
  std::string key() const;

  /// Returns the members "kernels", "nodes" and "outputs" of the graph's JSON
  /// object. Equal nodes are written once. `stacks` gets the call stack of the
  /// node "n<k>" at position k.
  std::string text(const GraphNames &names,
                   std::vector<uint32_t> &stacks) const;

  size_t size() const { return entries.size(); }
  /// Returns the nodes that are messages or follow one, and that were created
  /// before `number` but are read by a later node or are an output.
  Operands olderMessages(uint64_t number) const;

  /// The outputs start with the roots. The other lists have each node once, and
  /// `data` has only one of the nodes that share their memory.
  std::vector<Node *> outputs, data, arguments, literals, messages;

private:
  struct Entry {
    NodeRef node;
    /// Its kind when the graph was made. An evaluated node counts as Data.
    Node::Kind kind;
    /// Its operands are `edges[firstEdge]` and the `edgeCount - 1` after that.
    uint32_t firstEdge, edgeCount;
    /// Its position in `data`, `arguments`, `literals` or `messages`.
    uint32_t slot;
  };

  std::span<const uint32_t> operandsOf(const Entry &entry) const {
    return std::span(edges).subspan(entry.firstEdge, entry.edgeCount);
  }

  /// Each node comes after its operands.
  std::vector<Entry> entries;
  std::vector<uint32_t> edges, outputEntries;
};

} // namespace dagplan::array
