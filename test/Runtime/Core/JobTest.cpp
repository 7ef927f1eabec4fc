// Tests the stepping of small plans on the CPU, and the refusal of bad inputs
// and plans.

#include "Fixtures.h"

#include "dagplan/Runtime/Core/Host.h"
#include "dagplan/Runtime/Core/Job.h"

#include <set>

using namespace dagplan::format;
using dagplan::runtime::Job;

namespace dagplan::test {
namespace {

TEST(Job, FeedsStatesBackOnAnyNumberOfThreads) {
  WrittenPlan plan(planOf({triplingRank(5000)}));
  for (int threads : {1, 2, 5}) {
    Job job(plan.path(), {.threads = threads});
    Array u = counting({5000, 8});
    job.ranks()[0]->setInput("u", u.view());
    std::vector<double> expected = valuesOf<double>(u.view());
    for (int step = 0; step < 3; ++step) {
      job.step();
      for (double &value : expected)
        value *= 3;
      ASSERT_EQ(valuesOf<double>(job.ranks()[0]->output("next")), expected);
    }
  }
}

TEST(Job, AStateCanBeSetBetweenSteps) {
  WrittenPlan plan(planOf({triplingRank(1)}));
  Job job(plan.path());
  for (double first : {1, 10, 100}) {
    job.ranks()[0]->setInput("u", counting({1, 8}, first).view());
    job.step();
    EXPECT_EQ(valuesOf<double>(job.ranks()[0]->output("next"))[0], 3 * first);
  }
}

TEST(Job, ChecksInputs) {
  WrittenPlan plan(planOf({triplingRank(1)}));
  Job job(plan.path());
  runtime::Rank &rank = *job.ranks()[0];
  auto refuses = [&](std::string_view words, const char *name,
                     const Array &array) {
    return failsWith(words, [&] { rank.setInput(name, array.view()); });
  };
  EXPECT_TRUE(refuses("has no input 'v'", "v", counting({1, 8})));
  EXPECT_TRUE(refuses("found shape [8]", "u", counting({8})));
  EXPECT_TRUE(refuses("dtype int64", "u", {DType::Int64, {1, 8}}));
  EXPECT_TRUE(refuses("0 bytes are not", "u", {DType::Float64, {1, 8}}));
  EXPECT_TRUE(failsWith("'u' was not given", [&] { job.step(); }));
  EXPECT_TRUE(failsWith("no outputs until", [&] { rank.output("next"); }));
}

/// Writes the stream's row into column `step` of a zeroed state.
RankPlan appendingRank() {
  return {.buffers = {{Space::Input, DType::Float64, {2, 3}},
                      {Space::Input, DType::Float64, {2, 1}},
                      {Space::Step, DType::Int64, {}}},
          .inputs = {{"log", 0, ""}, {"row", 1, "stream"}},
          .outputs = {{"log", 0}, {"step", 2}},
          .states = {{"log", "log", "log", true}},
          .actions = {Update{0, 1, 2, 1, "node 'append'"}}};
}

TEST(Job, StreamsIntoAStateInPlace) {
  WrittenPlan plan(planOf({appendingRank()}));
  Job job(plan.path());
  runtime::Rank &rank = *job.ranks()[0];
  rank.setInput("row", counting({2, 2, 1}, 1).view());
  job.step();
  job.step();
  EXPECT_EQ(valuesOf<double>(rank.output("log")),
            (std::vector<double>{1, 3, 0, 2, 4, 0}));
  EXPECT_EQ(valuesOf<int64_t>(rank.output("step"))[0], 1);
  EXPECT_TRUE(failsWith("has 2 rows", [&] { job.step(); }));

  rank.setInput("row", counting({4, 2, 1}).view());
  job.step();
  EXPECT_TRUE(failsWith("node 'append': the start 3 is out of range",
                        [&] { job.step(); }));
  EXPECT_TRUE(failsWith("an earlier step failed", [&] { job.step(); }));
}

TEST(Job, StopsAtAFailedCheck) {
  WrittenPlan plan(planOf({{.buffers = {{Space::Input, DType::Bool, {3}}},
                            .inputs = {{"bad", 0, ""}},
                            .actions = {Check{0, "out of range"}}}}));
  Job job(plan.path());
  job.ranks()[0]->setInput("bad", Array{DType::Bool, {3}, {0, 0, 0}}.view());
  job.step();
  job.ranks()[0]->setInput("bad", Array{DType::Bool, {3}, {0, 0, 2}}.view());
  EXPECT_TRUE(failsWith("out of range (rank 0, step 1)", [&] { job.step(); }));
}

TEST(Job, ReadsConstants) {
  WrittenPlan plan(
      planOf({{.buffers = {{Space::Constant, DType::Int8, {2}, 64}},
               .outputs = {{"c", 0}},
               .constantsFile = "constants.bin"}}),
      std::string(64, '.') + "hi");
  Job job(plan.path());
  job.step();
  EXPECT_EQ(valuesOf<char>(job.ranks()[0]->output("c")),
            (std::vector{'h', 'i'}));
}

size_t threadsThatRan(int64_t flops, uint64_t tilesAtOnce) {
  Group group{64, {{RecordThread, {}, {0}, {tilesAtOnce}}}, flops};
  WrittenPlan plan(planOf({{.buffers = {{Space::Output, DType::UInt64, {64}}},
                            .outputs = {{"threads", 0}},
                            .actions = {group}}}));
  Job job(plan.path(), {.threads = 3, .profile = true});
  job.step();
  auto ids = valuesOf<uint64_t>(job.ranks()[0]->output("threads"));
  size_t count = std::set(ids.begin(), ids.end()).size();
  EXPECT_EQ(job.ranks()[0]->profile()[0].threads, static_cast<int64_t>(count));
  return count;
}

TEST(Job, OnlyALargeGroupUsesThreads) {
  EXPECT_EQ(threadsThatRan(1000, 1), 1U);
  EXPECT_EQ(threadsThatRan(1'000'000'000, 3), 3U);
}

TEST(Job, KnowsEachInstructionSetThatAPlanCanNeed) {
#ifdef __aarch64__
  EXPECT_EQ(runtime::missingCpuFeatures({"neon", "sse2"}),
            std::vector<std::string>{"sse2"});
#else
  EXPECT_FALSE(runtime::missingCpuFeatures({"neon"}).empty());
#define EXPECT_DETECTED(name)                                                  \
  EXPECT_EQ(runtime::missingCpuFeatures({name}).empty(),                       \
            bool(__builtin_cpu_supports(name)))
  EXPECT_DETECTED("sse3");
  EXPECT_DETECTED("ssse3");
  EXPECT_DETECTED("sse4.1");
  EXPECT_DETECTED("sse4.2");
  EXPECT_DETECTED("popcnt");
  EXPECT_DETECTED("avx");
  EXPECT_DETECTED("avx2");
  EXPECT_DETECTED("fma");
  EXPECT_DETECTED("bmi");
  EXPECT_DETECTED("bmi2");
  EXPECT_DETECTED("avx512f");
  EXPECT_DETECTED("avx512dq");
  EXPECT_DETECTED("avx512bw");
  EXPECT_DETECTED("avx512vl");
#undef EXPECT_DETECTED
#endif
}

TEST(Job, RefusesWhatCannotRunHere) {
  auto refuses = [](std::string_view words, auto change) {
    Plan plan = planOf({triplingRank(1)});
    change(plan);
    WrittenPlan written(plan);
    return failsWith(words, [&] { Job job(written.path()); });
  };
  EXPECT_TRUE(refuses("--target none", [](Plan &p) { p.target = "none"; }));

  EXPECT_TRUE(refuses("this processor lacks avx1024",
                      [](Plan &p) { p.cpuFeatures = {"avx1024"}; }));
  EXPECT_TRUE(refuses("compiled for the architecture riscv64",
                      [](Plan &p) { p.architecture = "riscv64"; }));
  EXPECT_TRUE(refuses("lacks the function 'gone'",
                      [](Plan &p) { p.kernels[0].symbol = "gone"; }));
  EXPECT_TRUE(refuses("this machine has", [](Plan &p) {
    p.ranks[0].arenaBytes = int64_t{1} << 50;
  }));
}

} // namespace
} // namespace dagplan::test
