// Keeps idle thread pools and scratch memory for reuse by the jobs of a
// process.

#include "Workers.h"

#include "dagplan/Support/Array.h"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <ranges>

#include <pthread.h>

namespace dagplan::runtime {
namespace {

/// The resources that no step is using. They are freed with the last job.
struct IdleResources {
  std::mutex mutex;
  std::vector<std::unique_ptr<WorkerResources>> list;
  int64_t jobs = 0;
};

/// This is never destroyed, because jobs may outlive static objects.
IdleResources &idle = *new IdleResources;

/// The child of a fork has none of the pools' threads, so it leaks the list and
/// starts a new one. Nothing is locked before a fork, because a caller's own
/// handler may wait there for a step to end.
[[maybe_unused]] const int forkHandler = pthread_atfork(nullptr, nullptr, [] {
  int64_t jobs = idle.jobs;
  std::construct_at(&idle)->jobs = jobs;
});

/// Returns null if no idle pool has that many threads. It prefers the one that
/// was used last, whose threads may still be spinning.
std::unique_ptr<WorkerResources> takeIdle(int threads) {
  std::scoped_lock lock(idle.mutex);
  for (std::unique_ptr<WorkerResources> &each : std::views::reverse(idle.list))
    if (each->pool.size() == threads) {
      std::unique_ptr<WorkerResources> taken = std::move(each);
      std::erase(idle.list, nullptr);
      return taken;
    }
  return nullptr;
}

void reserve(MappedMemory &pages, int64_t bytes, std::string_view purpose) {
  if (pages.size() >= bytes)
    return;
  pages = {};
  pages = MappedMemory(bytes, purpose);
}

} // namespace

// A page between two threads' scratch keeps each one's prefetcher out of the
// other's memory.
Workers::Workers(int threads, int64_t scratchBytes, int64_t arenaBytes)
    : threads(threads), scratchStride(alignUp(scratchBytes, 4096) + 4096),
      arenaBytes(arenaBytes) {
  // Allocate now, so that a lack of memory is reported at load time.
  Lease trial(*this);
  std::scoped_lock lock(idle.mutex);
  ++idle.jobs;
}

Workers::~Workers() {
  std::scoped_lock lock(idle.mutex);
  assert(idle.jobs > 0);
  if (--idle.jobs == 0)
    idle.list.clear();
}

Workers::Lease::Lease(Workers &workers) : workers(workers) {
  int threads = workers.threads;
  workers.leased = takeIdle(threads);
  if (!workers.leased)
    workers.leased = std::make_unique<WorkerResources>(threads);
  reserve(workers.leased->scratch,
          std::min(workers.scratchStride, INT64_MAX / threads) * threads,
          "the threads' tiles");
  reserve(workers.leased->arena, workers.arenaBytes, "the arrays");
}

Workers::Lease::~Lease() {
  std::scoped_lock lock(idle.mutex);
  idle.list.push_back(std::move(workers.leased));
}

int Workers::threadsFor(double seconds, int64_t pieces) const {
  // This is several times the cost of handing work to a spinning thread.
  constexpr double leastSecondsPerThread = 4e-6;
  double useful =
      std::min(seconds / leastSecondsPerThread, static_cast<double>(pieces));
  return static_cast<int>(std::clamp<double>(useful, 1, threads));
}

void Workers::copy(char *to, const char *from, int64_t bytes) const {
  assert(leased);
  constexpr int64_t block = 1 << 16;
  int64_t blocks = (bytes + block - 1) / block;
  int useful = threadsFor(static_cast<double>(bytes) / bytesPerSecond, blocks);
  pool().run(blocks, useful, [&](int64_t begin, int64_t end, int) {
    std::memcpy(to + begin * block, from + begin * block,
                std::min(end * block, bytes) - begin * block);
  });
}

} // namespace dagplan::runtime
