// Supplies what Debian's headers and static libraries use of glibc, and glibc
// 2.28 lacks. This file is compiled against the headers of 2.28.

#define _GNU_SOURCE

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/// Zero means that there may be threads, which is always safe to assume.
char __libc_single_threaded = 0;

uint32_t arc4random(void) {
  uint32_t bits;
  if (getentropy(&bits, sizeof bits) != 0)
    abort();
  return bits;
}

struct mallinfo2 {
  size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks,
      fordblks, keepcost;
};

struct mallinfo2 mallinfo2(void) {
  struct mallinfo old = mallinfo();
  return (struct mallinfo2){
      old.arena,   old.ordblks, old.smblks,   old.hblks,    old.hblkhd,
      old.usmblks, old.fsmblks, old.uordblks, old.fordblks, old.keepcost};
}

extern const char *const sys_sigabbrev[NSIG];

const char *sigabbrev_np(int number) {
  return number >= 0 && number < NSIG ? sys_sigabbrev[number] : NULL;
}

/// The old functions wait only by the wall clock, so a wait is longer or
/// shorter if that clock is set meanwhile.
static struct timespec onWallClock(clockid_t clock, struct timespec deadline) {
  const long second = 1000000000;
  struct timespec now, wall;
  clock_gettime(clock, &now);
  clock_gettime(CLOCK_REALTIME, &wall);
  // The borrowed second keeps the nanoseconds positive.
  long nanoseconds = second + wall.tv_nsec + deadline.tv_nsec - now.tv_nsec;
  wall.tv_sec += deadline.tv_sec - now.tv_sec - 1 + nanoseconds / second;
  wall.tv_nsec = nanoseconds % second;
  return wall;
}

int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           clockid_t clock, const struct timespec *deadline) {
  struct timespec wall = onWallClock(clock, *deadline);
  return pthread_cond_timedwait(condition, mutex, &wall);
}

int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                            const struct timespec *deadline) {
  struct timespec wall = onWallClock(clock, *deadline);
  return pthread_mutex_timedlock(mutex, &wall);
}
