#include "Lifeline.h"

#include <cerrno>
#include <ctime>

namespace dagplan::status {

Lifeline::Lifeline(const HostBoard &board) : board(board) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&board.ownSlots()[0].life, &attributes);
  pthread_mutexattr_destroy(&attributes);
  pthread_mutex_lock(&board.ownSlots()[0].life);
}

Lifeline::~Lifeline() { pthread_mutex_unlock(&board.ownSlots()[0].life); }

void Lifeline::watchNext(const NoteFile &notes) {
  size_t next = (board.firstOwn + board.owned) % board.members.size();
  if (board.owns(next))
    return;
  watcher = std::jthread([this, next, &notes](const std::stop_token &stop) {
    pthread_mutex_t &life = board.slots()[next].life;
    int result = ETIMEDOUT;
    while (result == ETIMEDOUT && !stop.stop_requested()) {
      timespec deadline{};
      clock_gettime(CLOCK_MONOTONIC, &deadline);
      ++deadline.tv_sec;
      result = pthread_mutex_clocklock(&life, CLOCK_MONOTONIC, &deadline);
    }
    if (result == EOWNERDEAD && !board.flags().mourned.exchange(true))
      noteDeath(next, notes);
    if (result == 0 || result == EOWNERDEAD)
      pthread_mutex_unlock(&life);
  });
}

void Lifeline::noteDeath(size_t dead, const NoteFile &notes) const {
  Reading reading = board.read(dead);
  if (!isFinal(reading.phase)) {
    reading.phase = Phase::TimedOut;
    reading.reason.assign("it was the first on its host to die");
  }
  notes.append(reading);
  for (size_t slot = 0; slot < board.members.size(); ++slot)
    if (slot != dead)
      notes.append(board.read(slot));
}

} // namespace dagplan::status
