#pragma once

#include "StateBytes.h"

namespace dagplan::checkpoint {

/// A copy of one rank's saved bytes, in memory that is touched beforehand so
/// that taking it costs only the copy.
class Snapshot {
public:
  /// The bytes for the steps from `first` to `last` that fit in the budget.
  static int64_t bytesFor(const format::RankCheckpoint &layout, int64_t first,
                          int64_t last);
  /// It is empty if the memory is refused.
  explicit Snapshot(int64_t bytes);

  int64_t capacity() const { return std::ssize(memory); }
  /// The states' saved parts end to end, or null if they do not fit.
  const char *take(const runtime::Rank &rank,
                   std::span<const format::StateLayout> states, int64_t step);

private:
  std::vector<char> memory;
};

/// Writes a rank's folder durably, and returns the record of its index. The
/// bytes come from `snapshot`, or if that is null from `rank` piece by piece.
FileRecord writeRank(const std::filesystem::path &partial, int64_t step,
                     runtime::Rank &rank,
                     std::span<const format::StateLayout> states,
                     const char *snapshot, Index index);

} // namespace dagplan::checkpoint
