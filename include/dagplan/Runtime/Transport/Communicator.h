#pragma once

#include "dagplan/Runtime/Transport/Transport.h"

namespace dagplan::runtime {

/// The processes of a job that has one for each rank. All of them make the same
/// calls in the same order, except for the constant ones and `abort`.
class Communicator {
public:
  virtual ~Communicator() = default;

  virtual int64_t rank() const = 0;
  virtual int64_t size() const = 0;
  /// Those that can share memory with this one, in rising order.
  virtual std::vector<int64_t> ranksOnHost() const = 0;

  /// Replaces `values` by their sums over all ranks, or those on this host.
  virtual void sum(std::span<uint64_t> values) = 0;
  virtual void sumOnHost(std::span<uint64_t> values) = 0;
  /// On rank 0, each rank's text in order; elsewhere nothing.
  virtual std::vector<std::string> gather(const std::string &text) = 0;
  /// Rank 0's text.
  virtual std::string broadcast(std::string text) = 0;

  /// Never times out: a rank without messages may finish long before the rest.
  virtual void waitUntilAllFinish() = 0;

  /// For a job whose messages on this rank have channels below `channels`. It
  /// must not outlive the communicator.
  virtual std::unique_ptr<Transport> makeTransport(int64_t channels) = 0;
  /// How many transports have been made.
  virtual int64_t transports() const = 0;
  /// Another for the same ranks. Threads may ask at once, with different keys.
  virtual std::unique_ptr<Communicator> duplicate(int64_t key) = 0;

  /// Ends every process of the job.
  virtual void abort(int status) = 0;
};

/// Loads the plugin for "openmpi" or "mpich", and initialises MPI until the
/// result is destroyed. A call that takes more than `timeoutSeconds` throws a
/// TimeoutError.
std::unique_ptr<Communicator> startMpi(const std::string &mpi,
                                       double timeoutSeconds);

/// Works on a duplicate of a communicator of the MPI that the process has
/// initialised. `handle` is from MPI_Comm_c2f, the one form that all MPIs
/// share.
std::unique_ptr<Communicator> joinMpi(int handle, double timeoutSeconds);

/// What a plugin exports, as `dagplanStartMpi` and `dagplanJoinMpi`.
using StartMpiFunction = Communicator *(*)(double timeoutSeconds);
using JoinMpiFunction = Communicator *(*)(int handle, double timeoutSeconds);

} // namespace dagplan::runtime
