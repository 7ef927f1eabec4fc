// Tests that a parallel loop runs each iteration once, and that idle threads
// steal work.

#include "Fixtures.h"

#include "Runtime/Core/ThreadPool.h"

#include <set>

namespace dagplan::test {
namespace {

TEST(ThreadPool, RunsEachIterationOnce) {
  runtime::ThreadPool pool(4);
  for (int round = 0; round < 3000; ++round) {
    std::vector<int> visits(round % 97);
    pool.run(std::ssize(visits), 1 + round % 5,
             [&](int64_t begin, int64_t end, int) {
               for (; begin < end; ++begin)
                 ++visits[begin];
             });
    ASSERT_EQ(visits, std::vector(visits.size(), 1)) << "round " << round;
  }
}

TEST(ThreadPool, CallsEachThreadOnceBetweenLoops) {
  runtime::ThreadPool pool(4);
  std::vector<std::thread::id> known(4);
  pool.runOnEach(4, [&](int k) { known[k] = std::this_thread::get_id(); });
  EXPECT_EQ(std::set(known.begin(), known.end()).size(), 4);
  for (int round = 0; round < 200; ++round) {
    pool.run(4, 4, [](int64_t, int64_t, int) {});
    std::vector<int> calls(1 + round % 4);
    pool.runOnEach(static_cast<int>(calls.size()), [&](int k) {
      calls[k] += known[k] == std::this_thread::get_id() ? 1 : 2;
    });
    ASSERT_EQ(calls, std::vector(calls.size(), 1)) << "round " << round;
  }
}

TEST(ThreadPool, WakesSleepersWhoTakeOverFromAStuckThread) {
  runtime::ThreadPool pool(2);
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  // Iteration 0 ends only after the last of the same share has run.
  std::atomic<bool> shareDone = false;
  pool.run(100, 2, [&](int64_t begin, int64_t end, int) {
    while (begin == 0 && !shareDone)
      std::this_thread::yield();
    if (end == 50)
      shareDone = true;
  });
  EXPECT_TRUE(shareDone);
}

} // namespace
} // namespace dagplan::test
