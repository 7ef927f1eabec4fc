// Declares how one rank's states get to disk, directly or through a snapshot in
// memory.

#pragma once

#include "StateBytes.h"

namespace dagplan::checkpoint {

/// Holds a copy of one rank's saved bytes. Its memory is touched beforehand, so
/// that taking a snapshot causes no page faults.
class Snapshot {
public:
  /// Returns the size of the largest snapshot of the steps from `first` to
  /// `last` that fits in the budget.
  static int64_t bytesFor(const format::RankCheckpoint &layout, int64_t first,
                          int64_t last);
  /// The snapshot has no capacity if the memory cannot be allocated.
  explicit Snapshot(int64_t bytes);

  int64_t capacity() const { return std::ssize(memory); }
  /// Copies the states' saved bytes end to end and returns the copy, or null if
  /// they do not fit.
  const char *take(const RankArrays &rank,
                   std::span<const format::StateLayout> states, int64_t step);

private:
  std::vector<char> memory;
};

/// Writes and syncs a rank's folder, adds the records of its files to `index`,
/// and returns the record of that. The states' bytes come from `snapshot`, or
/// from the rank if that is null.
FileRecord writeRank(const std::filesystem::path &partial, int64_t step,
                     const LocalRank &local, const char *snapshot,
                     Index &index);

} // namespace dagplan::checkpoint
