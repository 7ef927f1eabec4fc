// Declares the hashes by which a resumed run notices that its inputs, or the
// first values of its states, have changed.

#pragma once

#include "Participants.h"
#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"
#include "dagplan/Support/Hash.h"

namespace dagplan::checkpoint {

/// Hashes one rank's fixed inputs and streams. A stream's rows are hashed as
/// steps use them, so that a save has nothing left to hash.
class GuardedInputs {
public:
  /// The rank has done `step` steps, and will run to `lastStep`.
  GuardedInputs(const LocalRank &local, int64_t step, int64_t lastStep);

  void advanceTo(int64_t step);
  std::vector<GuardedInput> records() const;

  /// These are from the run's very first start, however often it has been
  /// resumed since. Until a checkpoint has been checked, they are the given
  /// ones.
  FirstValues firstValues;

private:
  struct Stream {
    size_t input;
    std::span<const char> bytes;
    int64_t rowBytes;
    Hasher used;
    /// A stream with global rows has their numbers, and a row sum.
    const std::vector<int64_t> *numbers;
    Hash usedSum = 0;

    Hash sumOfSteps(int64_t begin, int64_t end) const;
  };

  std::vector<GuardedInput> inputs;
  std::vector<Stream> streams;
  int64_t rowsUsed = 0;
};

/// Throws an `input_mismatch` Error unless a run may go on with `given`.
void compareInputs(const Index &saved, std::span<const GuardedInput> given,
                   int64_t step, bool whole);

/// Hashes the states as they are, for a run that begins after `step` steps.
FirstValues hashFirstValues(const LocalRank &local, int64_t step);
/// Hashes only the states that have been given a value.
FirstValues hashGivenValues(const LocalRank &local);

/// Throws an `input_mismatch` Error if a state has been given a value other
/// than its `saved` first one, which a resumed run would silently ignore.
void compareFirstValues(const Index &saved, const FirstValues &given,
                        std::string_view owner);
/// Throws that Error about `state`, a text such as "state 'u'".
[[noreturn]] void refuseFirstValue(std::string_view state,
                                   std::string_view owner);

} // namespace dagplan::checkpoint
