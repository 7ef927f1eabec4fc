// Counts how many elements of a range each position owns, without visiting them
// where a closed form exists.

#pragma once

#include "dagplan/Format/Placement/Evaluate.h"

#include <memory>
#include <utility>

namespace dagplan::placement {

/// Adds up the bytes of each position within one page.
class Tally {
public:
  explicit Tally(int64_t positions) : bytes(positions) {}

  void add(int64_t position, int64_t count) {
    if (bytes[position] == 0)
      present.push_back(position);
    bytes[position] += count;
  }

  /// Returns the position with the most bytes and its bytes, and starts afresh.
  std::pair<int64_t, int64_t> close() {
    std::pair<int64_t, int64_t> winner{0, 0};
    for (int64_t position : present) {
      int64_t count = std::exchange(bytes[position], 0);
      if (count > winner.second ||
          (count == winner.second && position < winner.first))
        winner = {position, count};
    }
    present.clear();
    return winner;
  }

private:
  std::vector<int64_t> bytes, present;
};

/// The elements before `end`, from the one that was asked for, have one owner.
struct Stretch {
  int64_t owner, end;
};

/// Elements are numbered in C order.
class OwnerCounter {
public:
  virtual ~OwnerCounter() = default;

  virtual Stretch stretchAt(int64_t element) = 0;
  /// Adds `itemBytes` for each element in [begin, end).
  virtual void count(int64_t begin, int64_t end, int64_t itemBytes,
                     Tally &tally) = 0;

  /// These bound the work: the stretches in the tensor, and the pieces into
  /// which `count` cuts it.
  int64_t stretches = 1, rows = 1;
};

std::unique_ptr<OwnerCounter> makeOwnerCounter(const Partition &partition);
std::unique_ptr<OwnerCounter> makeOwnerCounter(const OwnerFunction &owner,
                                               Extents shape, Extents grid);

} // namespace dagplan::placement
