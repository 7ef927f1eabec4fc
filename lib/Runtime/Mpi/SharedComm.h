// What the jobs of one communicator share. MPI libraries have only a few
// thousand communicators, so a job gets a range of tags instead.

#pragma once

#include "Deadlocks.h"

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
    if (!mayHaveStrays && isMpiUsable())
      MPI_Comm_free(&handle);
  }

  MPI_Comm handle;
  /// MPI could hand a message that nobody received to a later communicator in
  /// this one's place, so such a one is never freed.
  std::atomic<bool> mayHaveStrays = false;
};

/// Tags that no other job has had, so that no message can reach the wrong one.
/// A message's tag is `first` plus its channel, and failures take the last.
struct TagRange {
  std::shared_ptr<OwnedComm> comm;
  int first, count;
};

/// `job` is the same number on all ranks. `deadlocks` must outlive the result.
std::unique_ptr<Transport> makeMpiTransport(TagRange tags, int64_t job,
                                            DeadlockDetector &deadlocks);

} // namespace dagplan::runtime
