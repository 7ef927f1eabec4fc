// After which steps a checkpoint may be captured, and which bytes it takes. A
// step number counts the steps that are done, and is never negative.

#pragma once

#include "dagplan/Format/Checkpoint.h"

namespace dagplan::format {

bool fits(const StepLimit &limit, int64_t steps);
/// Returns the fewest steps that fit, or nothing if that overflows.
std::optional<int64_t> shortestFit(const StepLimit &limit);

/// Finds the captures that may follow one at `previous`, in a run to `total`.
class LegalSteps {
public:
  LegalSteps(const StepRule &rule, int64_t previous, int64_t total);

  std::optional<int64_t> latestUpTo(int64_t limit) const;
  std::optional<int64_t> earliestFrom(int64_t start) const;

private:
  /// The legal steps before the end are `first`, `first + period` and so on, up
  /// to `last`.
  __int128 first = 1, last = 0, period = 1;
  std::optional<int64_t> end;
};

/// A capture holds `blocks` runs of `blockBytes` of a state. They lie `stride`
/// apart from its first byte on, and make an array of `shape`.
struct SavedPart {
  std::vector<int64_t> shape;
  int64_t blocks, blockBytes, stride;

  int64_t bytes() const { return blocks * blockBytes; }
};

/// Throws an `illegal_step` Error at step 0, or past the capacity of a prefix.
SavedPart savedPart(const StateLayout &state, uint64_t step);

struct ByteRange {
  int64_t buffer, begin, end;
  /// This is its position when all ranges are laid end to end.
  int64_t packedOffset;

  bool operator==(const ByteRange &) const = default;
};

/// Returns the ranges by buffer and offset, with those that touch merged.
std::vector<ByteRange> byteRanges(std::span<const StateLayout> states,
                                  uint64_t step);

} // namespace dagplan::format
