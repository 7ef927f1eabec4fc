#pragma once

#include "dagplan/Format/Checkpoint.h"

/// When a run may be captured, and which bytes a capture takes. Steps are
/// counted as steps done, and are never negative.
namespace dagplan::format {

bool fits(const StepLimit &limit, int64_t steps);
/// The fewest steps that fit, unless that overflows.
std::optional<int64_t> shortestFit(const StepLimit &limit);

/// The captures that may follow one at `previous`, in a run to step `total`.
class LegalSteps {
public:
  LegalSteps(const StepRule &rule, int64_t previous, int64_t total);

  std::optional<int64_t> latestUpTo(int64_t limit) const;
  std::optional<int64_t> earliestFrom(int64_t start) const;

private:
  /// Those before the end are `first`, `first + period` and so on, up to
  /// `last`.
  __int128 first = 1, last = 0, period = 1;
  std::optional<int64_t> end;
};

/// What a capture holds of a state: `blocks` runs of `blockBytes`, `stride`
/// apart from its first byte on, which make an array of `shape`.
struct SavedPart {
  std::vector<int64_t> shape;
  int64_t blocks, blockBytes, stride;

  int64_t bytes() const { return blocks * blockBytes; }
};

/// Throws an `illegal_step` Error at step 0, or past the capacity of a prefix.
SavedPart savedPart(const StateLayout &state, uint64_t step);

struct ByteRange {
  int64_t buffer, begin, end;
  /// Where it lies when all ranges are laid end to end.
  int64_t packedOffset;

  bool operator==(const ByteRange &) const = default;
};

/// Sorted by buffer and offset, with those that touch merged.
std::vector<ByteRange> byteRanges(std::span<const StateLayout> states,
                                  uint64_t step);

} // namespace dagplan::format
