// A job's transport over MPI. MPI libraries allow only a few thousand
// communicators, so jobs share one and each gets a range of its tags.

#pragma once

#include "DeadlockDetector.h"
#include "dagplan/Runtime/Transport/Transport.h"

#include <atomic>
#include <memory>

namespace dagplan::runtime {

/// A duplicate that dagplan has made, and frees when its last user is gone.
class OwnedComm {
public:
  explicit OwnedComm(MPI_Comm handle) : handle(handle) {}
  OwnedComm(const OwnedComm &) = delete;
  OwnedComm &operator=(const OwnedComm &) = delete;
  ~OwnedComm() {
    if (!mayHoldUnreceived && isMpiUsable())
      MPI_Comm_free(&handle);
  }

  MPI_Comm handle;
  /// A communicator that may hold unreceived messages is never freed, because
  /// MPI could deliver them on a later communicator that reuses its id.
  std::atomic<bool> mayHoldUnreceived = false;
};

/// Tags that no other job has had, so that no message can reach the wrong job.
/// A message's tag is `first` plus its channel. The last tag is for announcing
/// failures.
struct TagRange {
  std::shared_ptr<OwnedComm> comm;
  int first, count;
};

/// `job` is the same number on all ranks. `deadlocks` must outlive the result.
std::unique_ptr<Transport> makeMpiTransport(TagRange tags, int64_t job,
                                            DeadlockDetector &deadlocks);

} // namespace dagplan::runtime
