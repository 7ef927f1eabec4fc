// Waits on the next process's robust mutex, and writes notes if its owner dies.

#include "DeathDetector.h"

#include <cerrno>
#include <condition_variable>
#include <ctime>
#include <future>

namespace dagplan::status {

DeathDetector::DeathDetector(const HostTable &table) : table(table) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&table.ownRecords()[0].aliveMutex, &attributes);
  pthread_mutexattr_destroy(&attributes);
  std::promise<void> locked;
  std::future<void> isLocked = locked.get_future();
  holder = std::jthread(
      [&aliveMutex = table.ownRecords()[0].aliveMutex,
       locked = std::move(locked)](const std::stop_token &stop) mutable {
        pthread_mutex_lock(&aliveMutex);
        locked.set_value();
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait(lock, stop, [] { return false; });
        pthread_mutex_unlock(&aliveMutex);
      });
  isLocked.wait();
}

void DeathDetector::watchNext(const NoteFile &notes) {
  size_t next = (table.firstOwn + table.ownCount) % table.rankNumbers.size();
  if (table.owns(next))
    return;
  watcher = std::jthread([this, next, &notes](const std::stop_token &stop) {
    pthread_mutex_t &aliveMutex = table.records()[next].aliveMutex;
    int result = ETIMEDOUT;
    while (result == ETIMEDOUT && !stop.stop_requested()) {
      timespec deadline{};
      clock_gettime(CLOCK_MONOTONIC, &deadline);
      ++deadline.tv_sec;
      result = pthread_mutex_clocklock(&aliveMutex, CLOCK_MONOTONIC, &deadline);
    }
    if (result == EOWNERDEAD && !table.flags().hasNotedDeath.exchange(true))
      noteDeath(next, notes);
    if (result == 0 || result == EOWNERDEAD)
      pthread_mutex_unlock(&aliveMutex);
  });
}

void DeathDetector::noteDeath(size_t dead, const NoteFile &notes) const {
  RankSample sample = table.read(dead);
  if (!isFinal(sample.phase)) {
    sample.phase = Phase::TimedOut;
    sample.reason.assign("it was the first on its host to die");
  }
  notes.append(sample);
  for (size_t index = 0; index < table.rankNumbers.size(); ++index)
    if (index != dead)
      notes.append(table.read(index));
}

} // namespace dagplan::status
