// Tests that a parallel loop runs each iteration once, and that idle threads
// steal work.

#include "Fixtures.h"

#include "Runtime/Core/ThreadPool.h"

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
