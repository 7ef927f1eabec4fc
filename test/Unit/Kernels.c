// Kernels for plans that the tests write by hand. Tile t covers the float64
// elements from t * count, and count is the last parameter.

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>

/// tile = 2 * array
void doubleIntoTile(const uint64_t *args, char *scratch, int64_t tile) {
  const double *from = (const double *)args[0] + tile * args[2];
  double *to = (double *)(scratch + args[1]);
  for (uint64_t k = 0; k < args[2]; ++k)
    to[k] = 2 * from[k];
}

/// result = tile + array
void addTile(const uint64_t *args, char *scratch, int64_t tile) {
  const double *left = (const double *)(scratch + args[0]);
  const double *right = (const double *)args[1] + tile * args[3];
  double *to = (double *)args[2] + tile * args[3];
  for (uint64_t k = 0; k < args[3]; ++k)
    to[k] = left[k] + right[k];
}

/// Writes which thread ran each tile. No tile ends before as many tiles as the
/// parameter says have begun, so that one quick thread cannot take them all.
void recordThread(const uint64_t *args, char *scratch, int64_t tile) {
  static atomic_ulong begun;
  for (++begun; begun < args[1];)
    sched_yield();
  ((uint64_t *)args[0])[tile] = (uint64_t)pthread_self();
}

void doNothing(const uint64_t *args, char *scratch, int64_t tile) {}
