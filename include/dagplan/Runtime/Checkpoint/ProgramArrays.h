// Declares the arrays of a program that takes its own steps, and saves its
// state without a plan.

#pragma once

#include "dagplan/Runtime/Checkpoint/JobArrays.h"

#include <functional>

namespace dagplan::checkpoint {

/// Refers to the program's memory, and is one rank of a job.
class ProgramArrays final : public JobArrays, RankArrays {
public:
  /// The states may take up to `budget` bytes in a snapshot.
  ProgramArrays(int64_t rank, int64_t worldSize, int64_t step, int64_t budget);

  /// Says how an array is spread over the ranks, if the program has said so.
  struct Spread {
    /// Arrays that refer to the same memory here share one list of rows.
    std::optional<std::span<const int64_t>> rows;
    bool sameOnAllRanks = false;
  };

  /// The views must stay valid until the checkpointer has started, which writes
  /// a restored state to `restored`. Both throw an Error for a repeated name.
  void addState(const std::string &name, const ArrayView &first, char *restored,
                const Spread &spread);
  void addFixedInput(const std::string &name, const ArrayView &value,
                     const Spread &spread);

  /// A run that resumes does not compare its first values after this call.
  void ignoreFirstValues() { hasFirstValues = false; }

  size_t stateCount() const { return layout.states.size(); }
  /// Says where the state that was added as number `index` lies for the next
  /// save.
  void moveState(size_t index, const char *bytes);

  /// If this is set, it gets the arguments of each call of `onCheckpoint`.
  std::function<void(std::string_view, bool)> observer;

  std::string_view owner() const override { return "program"; }
  std::vector<LocalRank> localRanks() override;
  int64_t worldSize() const override { return allRanks; }
  int64_t stepsDone() const override { return step; }
  void setStepsDone(int64_t steps) override { step = steps; }
  void onCheckpoint(std::string_view phase, bool awaitsPeers) override {
    if (observer)
      observer(phase, awaitsPeers);
  }

private:
  struct State {
    std::span<const char> bytes;
    char *restored;
  };

  std::optional<format::Distribution> declare(const std::string &name,
                                              const ArrayView &array,
                                              const Spread &spread);

  ArrayView input(const std::string &name) const override;
  bool isStateFresh(const std::string &) const override {
    return hasFirstValues;
  }
  void readState(const std::string &name, int64_t offset,
                 std::span<char> bytes) const override;
  const char *hostBytes(const std::string &name) override;
  void writeState(const std::string &name, int64_t offset,
                  std::span<const char> bytes) override;
  void markStateGiven(const std::string &) override {}

  int64_t rank, allRanks, step;
  bool hasFirstValues = true;
  format::RankCheckpoint layout;
  std::map<std::string, State> states;
  /// The lists of rows are among these, beside the fixed inputs.
  std::map<std::string, ArrayView> inputs;
  std::map<std::pair<const int64_t *, size_t>, std::string> namesOfRows;
};

} // namespace dagplan::checkpoint
