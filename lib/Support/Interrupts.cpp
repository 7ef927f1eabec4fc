// Removes temporary folders when a signal ends the process.

#include "dagplan/Support/StagedOutput.h"

#include <atomic>
#include <csignal>
#include <thread>

#include <semaphore.h>

namespace dagplan {
namespace {

sem_t interrupted;
std::atomic<int> received;

/// Removing a tree is not safe in a handler, so a thread does it.
void handle(int signal) {
  received = signal;
  sem_post(&interrupted);
}

void cleanUpAndDie() {
  while (sem_wait(&interrupted) != 0) {
  }
  abandonTemporaryFolders();
  std::signal(received, SIG_DFL);
  std::raise(received);
}

} // namespace

void cleanUpOnInterrupt() {
  sem_init(&interrupted, 0, 0);
  std::thread(cleanUpAndDie).detach();
  for (int signal : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(signal, handle) == SIG_IGN)
      std::signal(signal, SIG_IGN);
}

} // namespace dagplan
