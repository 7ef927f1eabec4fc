// Tracks which maps could run next while a schedule is rebuilt from its first
// group on.

#pragma once

#include "Schedule.h"

#include "llvm/ADT/SetVector.h"

namespace dagplan::fusion {

/// A schedule that is being rebuilt, one group after another. A map is ready if
/// it could join an open group of its tiling, together with the ready maps that
/// it reads. A node that has been placed has a new group number, above all the
/// old ones.
class Frontier {
public:
  using Node = Schedule::Node;

  explicit Frontier(const Schedule &schedule);

  /// Adds the node to the open group.
  void place(Node &node);
  /// Ends the open group, unless it is empty.
  void closeGroup();
  std::vector<Schedule::Group> takeGroups() { return std::move(groups); }

  size_t openGroup() const { return firstNumber + groups.size(); }
  /// Returns the arrays that the open group computes or reads, and that a later
  /// group reads too.
  llvm::SmallVector<Node *> touched() const;
  bool isTouched(Node &node) const {
    return isInOpenGroup(node) || read.contains(&node);
  }
  /// Returns the bytes of the temporaries that are live while the open group
  /// runs.
  int64_t liveBytes() const { return live; }

  bool isPlaced(const Node &node) const { return node.group >= firstNumber; }
  bool isInOpenGroup(const Node &node) const {
    return node.group == openGroup();
  }
  bool isReady(const Node &node) const {
    return states[node.number].isReady && !isPlaced(node);
  }
  /// Returns the number of uses by nodes that are not placed yet.
  int laterUses(const Node &node) const {
    return states[node.number].laterUses;
  }
  bool hasOnlyReadyUses(const Node &node) const {
    return laterUses(node) > 0 && states[node.number].blockedUses == 0;
  }
  /// Compares positions in the old schedule.
  bool comesBefore(const Node &a, const Node &b) const {
    return states[a.number].position < states[b.number].position;
  }

private:
  struct State {
    int position = 0;
    int laterUses = 0;
    /// The number of uses by nodes that are neither ready nor placed.
    int blockedUses = 0;
    /// The number of inputs that must still be placed, or become ready, before
    /// the node is ready.
    int blockers = 0;
    bool isReady = false;
  };

  void markReady(const Node &first);

  size_t firstNumber;
  std::vector<State> states;
  std::vector<Schedule::Group> groups;
  Schedule::Group members;
  /// The arrays of earlier groups that the open group reads.
  llvm::SetVector<Node *> read;
  int64_t live = 0;
};

} // namespace dagplan::fusion
