// The part of an engine that looks for NaNs and infinities in a rank's buffers.

#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Runtime/Core/FailedStep.h"

namespace dagplan::runtime {

/// Tests a word of one double or two floats. Adding `addend` to a magnitude
/// carries into the sign's place exactly if the value is forbidden.
struct BitTest {
  BitTest(DType dtype, CheckMode mode);

  uint64_t signs, addend;
};

/// Returns each output's buffer once, unless it is empty or not inexact.
std::vector<format::BufferId> watchedBuffers(const format::RankPlan &plan);

/// A result that holds a state's old value, except where the step has updated
/// it. That value was scanned when an earlier step made it.
struct CarriedResult {
  /// `next` is the buffer of the state's output.
  format::BufferId result, next;
  /// The position of the state's input.
  size_t input;
};

/// Lists the watched buffers that are states in place, or the old values of
/// states or plain copies of those.
std::vector<CarriedResult> carriedResults(const format::RankPlan &plan);

/// Its functions are called at the end of `step`, while the job has its
/// workers.
class ResultScanner {
public:
  virtual ~ResultScanner() = default;

  /// Sets `found[id]` for each watched buffer, without allocating. Of a
  /// carried result, it need scan only what updates have written.
  virtual void scanStep(int64_t step, std::vector<bool> &found) = 0;
  /// Whether the whole inexact buffer has a value that `mode` forbids.
  virtual bool holds(format::BufferId id, int64_t step, CheckMode mode) = 0;
  /// Turns a copy of an input's buffer into what it held before the step.
  virtual void undoUpdates(format::BufferId id, std::span<char> bytes) = 0;
};

} // namespace dagplan::runtime
