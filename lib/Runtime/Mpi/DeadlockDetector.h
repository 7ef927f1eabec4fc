// Finds ranks that wait for each other because they step different jobs.

#pragma once

#include "MpiChecks.h"

#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace dagplan::runtime {

class OwnedComm;

/// One end of a message that a rank waits for.
struct Awaited {
  int64_t job, peer, channel;
  /// Whether this end sends, and how many times it has been started. All fields
  /// are int64_t, so that the struct has no padding when it is sent as bytes.
  int64_t sends, starts;

  bool operator==(const Awaited &) const = default;
};

/// Implements Chandy, Misra and Haas's edge chasing. A rank that has waited for
/// one second sends a probe to its peer. If that rank has not started the other
/// end and is waiting too, it passes the probe on. A probe that comes back
/// proves a cycle.
///
/// Each step costs one check for probes. A rank whose jobs are stepped by
/// several threads takes no part, since another thread may yet end the wait.
class DeadlockDetector {
public:
  class Participant {
  public:
    virtual ~Participant() = default;
    /// How often this rank has started the other end of a peer's message.
    virtual int64_t startsOfOtherEnd(int peer, const Awaited &theirs) const = 0;
    /// Makes the job fail here and on all other ranks.
    virtual void failEverywhere(const std::string &reason) = 0;
  };

  /// Probes travel on `comm`, under a `tag` that nothing else uses.
  DeadlockDetector(OwnedComm &comm, int tag) : comm(comm), tag(tag) {}
  DeadlockDetector(const DeadlockDetector &) = delete;
  DeadlockDetector &operator=(const DeadlockDetector &) = delete;
  ~DeadlockDetector();

  void add(int64_t job, Participant *participant);
  void remove(int64_t job);

  /// Discards probes, since a rank that moves is in no cycle.
  void beginStep();
  /// The transport calls this periodically during a wait. On a deadlock, it
  /// makes all jobs fail.
  void whileWaiting(const Awaited &awaited);

private:
  struct Probe {
    int64_t initiator, hops;
    /// Whether the path involves several jobs. A cycle within one job is no
    /// deadlock, since its plan was verified; its messages are only slow.
    int64_t crossesJobs;
    Awaited first, last;
  };
  struct Sent {
    Probe probe;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void noteThread();
  void send(const Probe &probe);
  /// Receives a probe if there is one, and returns the rank that sent it.
  std::optional<int> receive(Probe &probe);
  /// Drops the probes that have arrived, and forgets those that were delivered.
  void discardProbes();

  OwnedComm &comm;
  int tag;
  std::mutex mutex;
  std::map<int64_t, Participant *> jobs;
  std::optional<std::thread::id> thread;
  bool hasSeveralThreads = false;
  /// The current wait, when it was first seen, and whether it has been probed.
  Awaited current{-1};
  double since = 0;
  bool isProbed = false;
  std::list<Sent> inFlight;
};

} // namespace dagplan::runtime
