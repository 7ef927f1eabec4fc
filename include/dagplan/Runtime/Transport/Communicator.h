// Collective operations among the processes of a job, behind an interface that
// hides which MPI is loaded.

#pragma once

#include "dagplan/Runtime/Transport/Transport.h"

namespace dagplan::runtime {

/// A group of processes with one for each rank. All of them must make the same
/// calls in the same order, except for the const functions and `abort`.
class Communicator {
public:
  virtual ~Communicator() = default;

  virtual int64_t rank() const = 0;
  virtual int64_t size() const = 0;
  /// Returns the ranks that can share memory with this one, in rising order.
  virtual std::vector<int64_t> ranksOnHost() const = 0;

  /// These replace `values` by their sums over all ranks, or over this host's.
  virtual void sum(std::span<uint64_t> values) = 0;
  virtual void sumOnHost(std::span<uint64_t> values) = 0;
  /// Returns each rank's text in order on rank 0, and nothing on the others.
  virtual std::vector<std::string> gather(const std::string &text) = 0;
  /// Returns rank 0's text on every rank.
  virtual std::string broadcast(std::string text) = 0;
  /// Takes a text for each rank, and returns those that the ranks had for this
  /// one.
  virtual std::vector<std::string>
  exchange(std::span<const std::string> texts) = 0;

  /// A barrier that never times out, since a rank without messages may finish
  /// long before the rest.
  virtual void waitUntilAllFinish() = 0;

  /// Returns a transport for a job whose messages on this rank have channels
  /// below `channels`. It must not outlive the communicator.
  virtual std::unique_ptr<Transport> makeTransport(int64_t channels) = 0;
  /// How many transports have been made.
  virtual int64_t transports() const = 0;
  /// Returns a new communicator of the same ranks. Several threads may call
  /// this at once, with different keys.
  virtual std::unique_ptr<Communicator> duplicate(int64_t key) = 0;

  /// Ends every process of the job.
  virtual void abort(int status) = 0;
};

/// Loads the plugin for "openmpi" or "mpich", or with "auto" for the launcher's
/// MPI, and initialises MPI until the result is destroyed. A call that takes
/// more than `timeoutSeconds` throws a TimeoutError.
std::unique_ptr<Communicator> startMpi(const std::string &mpi,
                                       double timeoutSeconds);

/// Works on a duplicate of a communicator of the MPI that the process has
/// initialised. `handle` is from MPI_Comm_c2f, the one form that all MPIs
/// share. Both functions throw if MPI has not found the other processes that a
/// launcher has started.
std::unique_ptr<Communicator> joinMpi(int handle, double timeoutSeconds);

/// The types of a plugin's exports, `dagplanStartMpi` and `dagplanJoinMpi`.
using StartMpiFunction = Communicator *(*)(double timeoutSeconds);
using JoinMpiFunction = Communicator *(*)(int handle, double timeoutSeconds);

} // namespace dagplan::runtime
