// Claims iterations without locks, and lets idle workers spin briefly before
// they sleep.

#include "ThreadPool.h"

#include "NumaNodes.h"
#include "Spin.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Threads.h"

#include <algorithm>
#include <cassert>
#include <optional>

namespace dagplan::runtime {
namespace {

/// Workers spin through the serial actions between two loops, because waking a
/// sleeping thread costs about 50 microseconds.
constexpr double idleSpinSeconds = 500e-6;

struct Range {
  int64_t begin, end;
};

uint64_t pack(Range range) { return range.end << 32 | range.begin; }

/// Claims an eighth of the iterations that are left in `share`. The ranges
/// shrink towards the end, so that the threads finish together.
std::optional<Range> claim(std::atomic<uint64_t> &share, bool fromFront) {
  uint64_t word = share.load(std::memory_order_relaxed);
  while (true) {
    auto begin = static_cast<int64_t>(word & UINT32_MAX);
    auto end = static_cast<int64_t>(word >> 32);
    if (begin == end)
      return std::nullopt;
    int64_t piece = (end - begin + 7) / 8;
    int64_t cut = fromFront ? begin + piece : end - piece;
    Range front{begin, cut}, back{cut, end};
    if (share.compare_exchange_weak(word, pack(fromFront ? back : front),
                                    std::memory_order_acquire))
      return fromFront ? front : back;
  }
}

} // namespace

ThreadPool::ThreadPool(int threads) : slots(std::max(threads, 1)) {
  std::vector<std::vector<int>> processors =
      processorsOfThreads(threads, allowedProcessors());
  try {
    for (int thread = 1; thread < threads; ++thread)
      workers.push_back(startThreadOn(processors[thread],
                                      [this, thread] { workerLoop(thread); }));
  } catch (const std::system_error &error) {
    stop();
    fail("cannot start ", threads, " threads: ", error.what());
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  stopping = true;
  for (int thread = 1; thread < size(); ++thread)
    wake(thread);
  for (std::thread &worker : workers)
    worker.join();
}

void ThreadPool::wake(int thread) {
  Slot &slot = slots[thread];
  // This thread sets `hasWork` and reads `sleeping`, while the worker sets
  // `sleeping` and reads `hasWork`. At least one sees the other's write, so no
  // wake-up is lost.
  slot.hasWork = true;
  if (slot.sleeping) {
    std::scoped_lock lock(slot.mutex);
    slot.wakeUp.notify_one();
  }
}

void ThreadPool::runErased(int64_t count, int threads, const void *body,
                           Invoke invoke) {
  assert(count >= 0 && count <= INT32_MAX);
  assert(unfinished == 0 && "loops do not nest");
  threads = std::min(threads, size());
  loopBody = body;
  invokeBody = invoke;
  loopThreads.store(threads, std::memory_order_relaxed);
  unfinished.store(count, std::memory_order_relaxed);
  for (int thread = threads; thread-- > 0;) {
    slots[thread].share.store(
        pack({count * thread / threads, count * (thread + 1) / threads}),
        std::memory_order_release);
    if (thread > 0)
      wake(thread);
  }
  runIterations(0);
  waitUntilFinished();
}

void ThreadPool::runOnEachErased(int threads, const void *body, Invoke invoke) {
  assert(threads >= 1 && threads <= size());
  assert(unfinished == 0 && "loops do not nest");
  loopBody = body;
  invokeBody = invoke;
  unfinished = threads - 1;
  for (int thread = 1; thread < threads; ++thread) {
    slots[thread].isCalled = true;
    wake(thread);
  }
  invoke(body, 0, 0, 0);
  waitUntilFinished();
}

void ThreadPool::waitUntilFinished() {
  while (!spinUntil(20 * idleSpinSeconds, [&] { return unfinished == 0; }))
    std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void ThreadPool::runIterations(int thread) {
  int threads = loopThreads.load(std::memory_order_relaxed);
  int64_t done = 0;
  for (int k = 0; k < threads; ++k) {
    Slot &slot = slots[(thread + k) % threads];
    while (std::optional<Range> range = claim(slot.share, k == 0)) {
      invokeBody(loopBody, range->begin, range->end, thread);
      done += range->end - range->begin;
    }
  }
  if (done > 0)
    unfinished.fetch_sub(done, std::memory_order_release);
}

void ThreadPool::workerLoop(int thread) {
  Slot &slot = slots[thread];
  auto hasWork = [&] { return slot.hasWork.load(); };
  while (true) {
    if (!spinUntil(idleSpinSeconds, hasWork)) {
      std::unique_lock lock(slot.mutex);
      slot.sleeping = true;
      slot.wakeUp.wait(lock, hasWork);
      slot.sleeping = false;
    }
    slot.hasWork = false;
    if (stopping)
      return;
    if (slot.isCalled) {
      slot.isCalled = false;
      invokeBody(loopBody, 0, 0, thread);
      --unfinished;
    }
    runIterations(thread);
  }
}

} // namespace dagplan::runtime
