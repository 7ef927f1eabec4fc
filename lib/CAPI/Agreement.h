#pragma once

#include "dagplan/Runtime/Transport/Communicator.h"

#include <functional>

namespace dagplan::capi {

/// Makes work that can fail on one rank fail on all, so that none is left
/// waiting in a collective call. Without peers it only does the work.
class Agreement {
public:
  explicit Agreement(runtime::Communicator *peers) : peers(peers) {}

  /// Collective: throws what `work` throws, or else an Error for the first rank
  /// where it threw. `work` calls `confirm` before its own collective calls.
  void run(const std::function<void()> &work);
  /// Throws an Error if another rank's work has failed so far.
  void confirm();

private:
  /// The first rank's fault, or "".
  std::string share(const std::string &fault);

  runtime::Communicator *peers;
  bool hasFailed = false;
};

} // namespace dagplan::capi
