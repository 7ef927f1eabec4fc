// The threads and the scratch memory that a job borrows for each step.

#pragma once

#include "MappedMemory.h"
#include "ThreadPool.h"
#include "dagplan/Format/Plan.h"

namespace dagplan::runtime {

/// Round figures for one core, good enough to tell small work from large.
constexpr double flopsPerSecond = 2e10, bytesPerSecond = 2e10;

/// Returns roughly how long one thread would take for all tiles of the group.
double estimateSeconds(const format::Group &group);

/// A thread pool, and memory whose contents need last for only one step. The
/// process keeps the idle ones, so only steps that run at once need one each.
struct WorkerResources {
  explicit WorkerResources(int threads) : pool(threads) {}

  ThreadPool pool;
  MappedMemory scratch, arena;
  /// It is that of the job that needs most, so a thread always has its own
  /// pages.
  int64_t scratchStride = 0;
};

/// A job's access to threads and scratch memory, which all its ranks share.
class Workers {
public:
  Workers(int threads, int64_t scratchBytes);
  Workers(const Workers &) = delete;
  ~Workers();

  /// Borrows the resources. `pool`, `scratch`, `arena` and `copy` may be called
  /// only while a lease lives.
  class Lease {
  public:
    explicit Lease(Workers &workers);
    Lease(const Lease &) = delete;
    ~Lease();

  private:
    Workers &workers;
  };

  int size() const { return threads; }
  /// Returns how many threads are worth using for work that has `pieces` pieces
  /// and would take one thread `seconds`.
  int threadsFor(double seconds, int64_t pieces) const;
  int threadsToCopy(int64_t bytes) const;

  ThreadPool &pool() const { return leased->pool; }
  char *scratch(int thread) const {
    return leased->scratch.data() + thread * leased->scratchStride;
  }
  char *arena() const { return leased->arena.data(); }

  /// Has every lease from now on provide an arena of this size.
  void needArena(int64_t bytes, std::vector<Region> regions);
  /// Returns new memory, whose pages the threads of `regions` have touched.
  MappedMemory map(int64_t bytes, std::string_view purpose,
                   std::vector<Region> regions);

  /// Like memcpy, but uses several threads if the copy is large.
  void copy(char *to, const char *from, int64_t bytes) const;

private:
  int threads;
  int64_t scratchStride, arenaBytes = 0;
  std::vector<Region> arenaRegions;
  std::unique_ptr<WorkerResources> leased;
};

} // namespace dagplan::runtime
