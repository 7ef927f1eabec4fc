// Tests steps on the caller's own memory, and jobs that share threads and an
// arena.

#include "Fixtures.h"

#include "dagplan/Runtime/Core/Job.h"

#include <thread>

using namespace dagplan::format;
using dagplan::runtime::Job;

namespace dagplan::test {
namespace {

/// Returns a rank without states, whose outputs are its result twice and its
/// input.
RankPlan statelessRank(int64_t tiles) {
  RankPlan rank = triplingRank(tiles);
  rank.states.clear();
  rank.outputs = {{"next", Next}, {"again", Next}, {"same", U}};
  return rank;
}

std::vector<double> tripled(const Array &array) {
  std::vector<double> values = valuesOf<double>(array.view());
  for (double &value : values)
    value *= 3;
  return values;
}

TEST(Binding, StepsUseTheCallersMemory) {
  WrittenPlan plan(planOf({statelessRank(3)}));
  for (bool sharesMemory : {false, true}) {
    Job job(plan.path(), {.sharesMemory = sharesMemory});
    runtime::Rank &rank = *job.ranks()[0];
    Array u = counting({3, 8}), next = u, again = u, same = counting({3, 8}, 9);
    rank.bindInput(0, u.view());
    rank.bindOutput(0, next.bytes);
    rank.bindOutput(1, again.bytes);
    rank.bindOutput(2, same.bytes);
    std::ranges::copy(counting({3, 8}, 5).bytes, u.bytes.begin());
    job.step();
    EXPECT_EQ(rank.output("next").bytes.data(), next.bytes.data());
    EXPECT_EQ(valuesOf<double>(next.view()), tripled(u));
    EXPECT_EQ(again.bytes, next.bytes);
    EXPECT_EQ(same.bytes, u.bytes);

    Array other = counting({3, 8}, 100);
    rank.setInput("u", other.view());
    rank.bindOutput(0, {});
    job.step();
    EXPECT_EQ(valuesOf<double>(again.view()), tripled(other));
    EXPECT_EQ(valuesOf<double>(next.view()), tripled(counting({3, 8}, 5)));
    EXPECT_EQ(u.bytes, counting({3, 8}, 5).bytes);
  }
}

TEST(Binding, RefusesMemoryThatCannotServe) {
  WrittenPlan plan(planOf({statelessRank(1)}));
  Job job(plan.path());
  runtime::Rank &rank = *job.ranks()[0];
  Array room = counting({3, 8});
  auto at = [&](size_t start) { return std::span(&room.bytes[start], 64); };
  EXPECT_TRUE(failsWith("not a multiple of 8", [&] {
    rank.bindInput(0, {DType::Float64, {1, 8}, at(4)});
  }));
  EXPECT_TRUE(
      failsWith("expected 64 bytes", [&] { rank.bindOutput(0, room.bytes); }));
  rank.bindInput(0, {DType::Float64, {1, 8}, at(0)});
  rank.bindOutput(0, at(56));
  EXPECT_TRUE(failsWith("input 'u' and output 'next'", [&] { job.step(); }));
  rank.bindOutput(0, at(64));
  rank.bindOutput(1, at(120));
  EXPECT_TRUE(failsWith("'next' and output 'again'", [&] { job.step(); }));
  rank.bindOutput(1, at(128));
  job.step();
}

TEST(Binding, AnyByteButZeroIsTrueAndAFailedCheckLosesNothing) {
  WrittenPlan plan(planOf({{.buffers = {{Space::Input, DType::Bool, {2}}},
                            .inputs = {{"bad", 0, ""}},
                            .actions = {Check{0, "out of range"}}}}));
  Job job(plan.path(), {.sharesMemory = true});
  Array bad{DType::Bool, {2}, {0, 2}};
  job.ranks()[0]->bindInput(0, bad.view());
  EXPECT_TRUE(failsWith("out of range", [&] { job.step(); }));
  EXPECT_EQ(std::exchange(bad.bytes[1], 0), 2);
  job.step();
  EXPECT_EQ(job.stepsDone(), 1);
}

TEST(Binding, StatesSurviveANewStepCount) {
  WrittenPlan plan(planOf({triplingRank(1)}));
  for (int64_t steps : {4, 7}) {
    Job job(plan.path());
    runtime::Rank &rank = *job.ranks()[0];
    Array u = counting({1, 8}), next = u;
    std::ranges::copy(u.bytes, rank.state("u").bytes.begin());
    rank.markStateGiven("u");
    job.setStepsDone(steps);
    rank.bindOutput(0, next.bytes);
    job.step();
    EXPECT_EQ(job.stepsDone(), steps + 1);
    EXPECT_EQ(valuesOf<double>(next.view()), tripled(u));
    EXPECT_TRUE(std::ranges::equal(rank.state("u").bytes, next.bytes));
  }
}

TEST(Binding, JobsShareThreadsAndAnArenaButNotAtOnce) {
  std::vector<std::jthread> threads;
  for (int64_t tiles : {1, 700, 3000})
    threads.emplace_back([tiles] {
      WrittenPlan plan(planOf({statelessRank(tiles)}));
      Job job(plan.path(), {.threads = 2, .sharesMemory = true});
      Array u = counting({tiles, 8}, double(tiles));
      std::vector<double> expected = tripled(u);
      job.ranks()[0]->bindInput(0, u.view());
      for (int step = 0; step < 50; ++step) {
        job.step();
        ASSERT_EQ(valuesOf<double>(job.ranks()[0]->output("next")), expected);
      }
    });
}

} // namespace
} // namespace dagplan::test
