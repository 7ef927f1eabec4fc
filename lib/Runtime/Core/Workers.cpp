// Keeps idle thread pools and scratch memory for reuse by the jobs of a
// process.

#include "Workers.h"

#include "dagplan/Support/Array.h"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <optional>
#include <ranges>

#include <pthread.h>

namespace dagplan::runtime {
namespace {

/// Threads share a copy in pieces of this many bytes.
constexpr int64_t copiedBlock = 1 << 16;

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

} // namespace

double estimateSeconds(const format::Group &group) {
  constexpr double secondsPerCall = 5e-9;
  return static_cast<double>(group.flops) / flopsPerSecond +
         static_cast<double>(group.trafficBytes) / bytesPerSecond +
         static_cast<double>(group.tiles * group.launches.size()) *
             secondsPerCall;
}

// A page between two threads' scratch keeps each one's prefetcher out of the
// other's memory.
Workers::Workers(int threads, int64_t scratchBytes)
    : threads(threads), scratchStride(alignUp(scratchBytes, 4096) + 4096) {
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
  std::unique_ptr<WorkerResources> own = takeIdle(threads);
  if (!own)
    own = std::make_unique<WorkerResources>(threads);
  // The old memory is freed first, to make room.
  if (own->scratchStride < workers.scratchStride) {
    int64_t bytes =
        std::min(workers.scratchStride, INT64_MAX / threads) * threads;
    own->scratch = {};
    own->scratch = MappedMemory(bytes, "the threads' tiles", &own->pool,
                                {{.bytes = bytes, .threads = threads}});
    own->scratchStride = workers.scratchStride;
  }
  if (own->arena.size() < workers.arenaBytes) {
    own->arena = {};
    own->arena = MappedMemory(workers.arenaBytes, "the arrays", &own->pool,
                              workers.arenaRegions);
  }
  workers.leased = std::move(own);
}

Workers::Lease::~Lease() {
  std::scoped_lock lock(idle.mutex);
  idle.list.push_back(std::move(workers.leased));
}

void Workers::needArena(int64_t bytes, std::vector<Region> regions) {
  arenaBytes = bytes;
  arenaRegions = std::move(regions);
  // Allocate now, so that a lack of memory is reported at load time.
  Lease trial(*this);
}

MappedMemory Workers::map(int64_t bytes, std::string_view purpose,
                          std::vector<Region> regions) {
  std::optional<Lease> lease;
  if (!leased)
    lease.emplace(*this);
  return {bytes, purpose, &pool(), std::move(regions)};
}

int Workers::threadsFor(double seconds, int64_t pieces) const {
  // This is several times the cost of handing work to a spinning thread.
  constexpr double leastSecondsPerThread = 4e-6;
  double useful =
      std::min(seconds / leastSecondsPerThread, static_cast<double>(pieces));
  return static_cast<int>(std::clamp<double>(useful, 1, threads));
}

int Workers::threadsToCopy(int64_t bytes) const {
  return threadsFor(static_cast<double>(bytes) / bytesPerSecond,
                    (bytes + copiedBlock - 1) / copiedBlock);
}

void Workers::copy(char *to, const char *from, int64_t bytes) const {
  assert(leased);
  int64_t blocks = (bytes + copiedBlock - 1) / copiedBlock;
  pool().run(
      blocks, threadsToCopy(bytes), [&](int64_t begin, int64_t end, int) {
        std::memcpy(to + begin * copiedBlock, from + begin * copiedBlock,
                    std::min(end * copiedBlock, bytes) - begin * copiedBlock);
      });
}

} // namespace dagplan::runtime
