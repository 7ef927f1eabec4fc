// Installs the SIGUSR1 handler through which a batch scheduler asks a run to
// save and stop.

#include "dagplan/Runtime/Checkpoint/Checkpointer.h"

#include <atomic>
#include <csignal>
#include <mutex>

namespace dagplan::checkpoint {
namespace {

std::atomic<uint64_t> timesRaised = 0;

/// Several runs of one process share the handler.
std::mutex installing;
int listeners = 0;
struct sigaction replaced;

} // namespace

StopSignal::StopSignal() : raisedBefore(timesRaised) {
  std::scoped_lock lock(installing);
  if (listeners++ > 0)
    return;
  struct sigaction action{};
  action.sa_handler = [](int) { ++timesRaised; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR1, &action, &replaced);
}

StopSignal::~StopSignal() {
  std::scoped_lock lock(installing);
  if (--listeners == 0)
    sigaction(SIGUSR1, &replaced, nullptr);
}

bool StopSignal::wasRaised() const { return timesRaised != raisedBefore; }

} // namespace dagplan::checkpoint
