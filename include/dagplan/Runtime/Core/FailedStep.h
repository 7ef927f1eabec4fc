// What the check of results knows about a step that has failed it. The runtime
// has no graph, so it passes this to code that can find the cause.

#pragma once

#include "dagplan/Runtime/Transport/Communicator.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Support/Inexact.h"

#include <functional>
#include <map>

namespace dagplan::runtime {

/// Says which values a step's results must not hold.
enum class CheckMode : uint8_t { None, Finite, Nan };

constexpr bool isForbidden(CheckMode mode, Finiteness kind) {
  return mode == CheckMode::Finite ? kind != Finiteness::Finite
                                   : kind == Finiteness::Nan;
}

/// Reports a step whose results fail the check. The step has ended, so the job
/// can take further steps.
class NotFiniteError : public Error {
public:
  NotFiniteError(const std::string &message, bool isCollective)
      : Error(message), isCollective(isCollective) {}

  /// Whether all processes of the job throw this error in the same step.
  bool isCollective;
};

struct BadResult {
  std::string output;
  /// A text such as "output 'y'" or "state 'u'".
  std::string description;
  ArrayView array;
};

struct FailedRank {
  int64_t rank;
  /// The value that each input had when the step began.
  std::map<std::string, ArrayView> inputs;
  /// This is empty if only other ranks have failed.
  std::vector<BadResult> results;
};

struct FailedStep {
  /// The number of earlier steps.
  int64_t number;
  CheckMode mode;
  /// The ranks of this process.
  std::vector<FailedRank> ranks;
  /// This is null unless the ranks exchange messages with other processes. If
  /// they do, all processes have a FailedStep for the same step.
  Communicator *communicator;
};

/// Returns the message that says what went wrong, or nothing if the results
/// hold only infinities that the program meant to be there. It throws an Error
/// if it cannot tell. With a communicator, it must do the same in all
/// processes.
using Diagnoser = std::function<std::optional<std::string>(const FailedStep &)>;

} // namespace dagplan::runtime
