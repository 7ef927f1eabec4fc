#pragma once

#include "Schedule.h"

#include "llvm/ADT/SetVector.h"

namespace dagplan::fusion {

/// A schedule that is being made again, one group after another. A map is
/// *ready* if it could join an open group of its tiling, along with the ready
/// maps that it reads. A placed node has a new group number, above all the old.
class Frontier {
public:
  using Node = Schedule::Node;

  explicit Frontier(const Schedule &schedule);

  /// In the open group.
  void place(Node &node);
  /// Unless it is empty.
  void closeGroup();
  std::vector<Schedule::Group> takeGroups() { return std::move(groups); }

  size_t openGroup() const { return firstNumber + groups.size(); }
  /// What the open group computes or reads, and a later one reads too.
  llvm::SmallVector<Node *> touched() const;
  bool isTouched(Node &node) const {
    return isInOpenGroup(node) || read.contains(&node);
  }
  /// Of temporaries, while the open group runs.
  int64_t liveBytes() const { return live; }

  bool isPlaced(const Node &node) const { return node.group >= firstNumber; }
  bool isInOpenGroup(const Node &node) const {
    return node.group == openGroup();
  }
  bool isReady(const Node &node) const {
    return states[node.number].isReady && !isPlaced(node);
  }
  /// By nodes that are not placed.
  int laterUses(const Node &node) const {
    return states[node.number].laterUses;
  }
  bool hasOnlyReadyUses(const Node &node) const {
    return laterUses(node) > 0 && states[node.number].blockedUses == 0;
  }
  /// In the old schedule.
  bool comesBefore(const Node &a, const Node &b) const {
    return states[a.number].position < states[b.number].position;
  }

private:
  struct State {
    int position = 0;
    int laterUses = 0;
    /// By nodes that are neither ready nor placed.
    int blockedUses = 0;
    /// Its inputs that must be placed, or ready, before it is ready.
    int blockers = 0;
    bool isReady = false;
  };

  void markReady(const Node &first);

  size_t firstNumber;
  std::vector<State> states;
  std::vector<Schedule::Group> groups;
  Schedule::Group members;
  /// By the open group, from earlier ones.
  llvm::SetVector<Node *> read;
  int64_t live = 0;
};

} // namespace dagplan::fusion
