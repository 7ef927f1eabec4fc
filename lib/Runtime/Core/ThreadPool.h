// A work-stealing parallel loop, with low overhead for loops of microseconds.

#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace dagplan::runtime {

/// Runs loops of independent iterations. Each thread starts on a contiguous
/// share and then takes from the ends of the others'. A loop ends when its
/// iterations do, so a thread that is slow to wake delays nothing.
class ThreadPool {
public:
  /// The caller of `run` counts as thread 0.
  explicit ThreadPool(int threads);
  ~ThreadPool();

  int size() const { return static_cast<int>(slots.size()); }

  /// Calls `body(begin, end, thread)` on ranges that make up [0, count), and
  /// wakes at most `threads - 1` other threads. `count` must fit in 31 bits,
  /// and `body` must not throw.
  template <typename Body>
  void run(int64_t count, int threads, const Body &body) {
    if (threads <= 1)
      return body(0, count, 0);
    runErased(count, threads, &body,
              [](const void *erased, int64_t begin, int64_t end, int thread) {
                (*static_cast<const Body *>(erased))(begin, end, thread);
              });
  }

  /// Calls `body(thread)` once on each of the first `threads` threads, and so
  /// waits for the slowest to wake. `body` must not throw.
  template <typename Body>
  void runOnEach(int threads, const Body &body) {
    runOnEachErased(threads, &body,
                    [](const void *erased, int64_t, int64_t, int thread) {
                      (*static_cast<const Body *>(erased))(thread);
                    });
  }

private:
  using Invoke = void (*)(const void *, int64_t, int64_t, int);

  /// The state of one thread. It is aligned to two cache lines, because
  /// processors fetch lines in pairs.
  struct alignas(128) Slot {
    /// The unclaimed iterations: the end in the high half, the begin in the
    /// low.
    std::atomic<uint64_t> share = 0;
    std::atomic<bool> hasWork = false, sleeping = false;
    /// Whether `runOnEach` waits for this thread.
    std::atomic<bool> isCalled = false;
    std::mutex mutex;
    std::condition_variable wakeUp;
  };

  void runErased(int64_t count, int threads, const void *body, Invoke invoke);
  void runOnEachErased(int threads, const void *body, Invoke invoke);
  void waitUntilFinished();
  void runIterations(int thread);
  void workerLoop(int thread);
  void wake(int thread);
  void stop();

  std::vector<Slot> slots;
  std::vector<std::thread> workers;
  /// A worker reads these two only after it has claimed iterations or has been
  /// called. The loop cannot end, and they cannot change, until it has done
  /// that work.
  const void *loopBody = nullptr;
  Invoke invokeBody = nullptr;
  std::atomic<int> loopThreads = 0;
  std::atomic<bool> stopping = false;
  std::atomic<int64_t> unfinished = 0;
};

} // namespace dagplan::runtime
