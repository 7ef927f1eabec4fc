// The threads and the scratch memory that a job borrows for each step.

#pragma once

#include "MappedMemory.h"
#include "ThreadPool.h"

namespace dagplan::runtime {

/// Round figures for one core, good enough to tell small work from large.
constexpr double flopsPerSecond = 2e10, bytesPerSecond = 2e10;

/// A thread pool, and memory whose contents need last for only one step. The
/// process keeps the idle ones, so only steps that run at once need one each.
struct WorkerResources {
  explicit WorkerResources(int threads) : pool(threads) {}

  ThreadPool pool;
  MappedMemory scratch, arena;
};

/// A job's access to threads and scratch memory, which all its ranks share.
class Workers {
public:
  Workers(int threads, int64_t scratchBytes, int64_t arenaBytes);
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

  ThreadPool &pool() const { return leased->pool; }
  char *scratch(int thread) const {
    return leased->scratch.data() + thread * scratchStride;
  }
  char *arena() const { return leased->arena.data(); }

  /// Like memcpy, but uses several threads if the copy is large.
  void copy(char *to, const char *from, int64_t bytes) const;

private:
  int threads;
  int64_t scratchStride, arenaBytes;
  std::unique_ptr<WorkerResources> leased;
};

} // namespace dagplan::runtime
