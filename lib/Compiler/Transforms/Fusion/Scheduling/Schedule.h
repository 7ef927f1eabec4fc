// The plan for a rank's groups that dagplan-form-groups builds and improves
// before it changes the order of the IR.

#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

#include <deque>

namespace dagplan::fusion {

struct Schedule {
  struct Node;
  /// The other end of a use.
  struct Edge {
    Node *node;
    /// Whether all of the producer's tiles must be done before the reader
    /// starts.
    bool needsBarrier = true;
  };
  struct Node {
    mlir::Operation *op = nullptr;
    /// There is one input for each operand.
    llvm::SmallVector<Edge, 2> inputs;
    /// There is one reader for each use, the last one first, once `findReaders`
    /// has run.
    llvm::SmallVector<Edge, 2> readers;
    /// The node's position in `nodes`.
    size_t number = 0;
    int64_t part = 0;
    /// The number of barriers before it in its part.
    int64_t level = 0;
    size_t group = 0;
    int64_t bytes = 0;
    std::optional<int64_t> rowAxis;
    /// Maps of one tiling can share a group. Other ops have none.
    std::optional<size_t> tiling;
    bool isShapeless = false;
    /// Whether the value is in memory, whatever its later readers choose to do.
    bool isStored = false;
    /// Whether the value takes memory only from its group to that of its last
    /// reader, unlike an input, an output, a constant or a message.
    bool isTemporary = false;

    bool isMap() const { return tiling.has_value(); }
    dag::MapOp map() const { return llvm::cast<dag::MapOp>(op); }
    /// Whether the value exists from the start, as an input or a constant does.
    bool isGiven() const { return op->hasTrait<dag::Given>(); }
    int64_t scratchBytes() const { return isTemporary ? bytes : 0; }
    bool isReadFrom(size_t firstGroup) const {
      return !readers.empty() && readers.front().node->group >= firstGroup;
    }
    int64_t storedBytes() const {
      return isReadFrom(group + 1) ? scratchBytes() : 0;
    }
  };
  /// The nodes of a group are in topological order. An op that is not a map is
  /// a group by itself.
  using Group = std::vector<Node *>;

  Node &add(Node node) {
    node.number = nodes.size();
    return nodes.emplace_back(std::move(node));
  }
  /// Drops the empty groups, and tells each node the number of its own.
  void numberGroups();
  /// Erases the maps that nothing reads, and lists the readers of the rest.
  /// The lists are in order only until the groups change.
  void findReaders();

  const codegen::Machine &machine;
  std::deque<Node> nodes;
  /// The groups are in the order of execution.
  std::vector<Group> groups;
};

/// Decides how each map is tiled, and so which of its inputs need a barrier.
void chooseTilings(Schedule &schedule);

/// Moves maps from before a wait into the group of their readers after it, if
/// enough of that group's tiles can run during the wait.
void rejoinParts(Schedule &schedule);

/// Returns the most bytes of temporaries that are live at once in `groups`. It
/// leaves out those that the groups from number `end` on read.
int64_t peakOf(llvm::ArrayRef<Schedule::Group> groups, size_t end = SIZE_MAX);

/// Gives a group its own copy of a value from an earlier one, wherever that
/// costs less than a trip through memory. Originals may be left unused.
void recomputeAcrossGroups(Schedule &schedule, double storeCost);

/// Runs independent pieces of work one after another, and not side by side,
/// where that lowers the peak of memory.
void orderGroups(Schedule &schedule);

/// Moves maps up to where they free more memory than they take.
void hoistMaps(Schedule &schedule, double storeCost);

} // namespace dagplan::fusion
