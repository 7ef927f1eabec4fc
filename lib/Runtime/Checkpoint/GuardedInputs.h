#pragma once

#include "dagplan/Runtime/Checkpoint/Stored.h"
#include "dagplan/Runtime/Core/Rank.h"
#include "dagplan/Support/Hasher.h"

namespace dagplan::checkpoint {

/// The hashes of one rank's fixed inputs and streams. Rows are hashed as they
/// are used, so a capture has nothing left to hash.
class GuardedInputs {
public:
  /// For a rank that has done `step` steps, and will run to `lastStep`.
  GuardedInputs(const runtime::Rank &rank,
                std::span<const format::InputRole> roles, int64_t step,
                int64_t lastStep);

  void advanceTo(int64_t step);
  std::vector<GuardedInput> records() const;

  /// Of the run's start, however often it has been resumed since.
  FirstValues firstValues;

private:
  struct Stream {
    size_t input;
    std::span<const char> bytes;
    int64_t rowBytes;
    Hasher used;
  };

  std::vector<GuardedInput> inputs;
  std::vector<Stream> streams;
  int64_t rowsUsed = 0;
};

/// Throws an `input_mismatch` Error unless a run may go on with `given`.
void compareInputs(const Index &saved, std::span<const GuardedInput> given,
                   int64_t step, bool whole);

} // namespace dagplan::checkpoint
