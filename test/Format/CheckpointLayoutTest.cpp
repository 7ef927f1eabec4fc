// Checks legal steps, the byte ranges of a capture, and stored checkpoint
// layouts.

#include "Fixtures.h"

#include "dagplan/Format/Captures.h"
#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Verify/Verify.h"

#include <random>

using namespace dagplan;
using namespace dagplan::format;
using namespace dagplan::test;

namespace {

StateLayout valueAt(const std::string &name, int64_t offset) {
  return {.name = name,
          .contents = "value",
          .writers = {"node"},
          .dtype = DType::Float32,
          .offset = offset};
}

JobCheckpoint derive(std::vector<StateLayout> states) {
  RankCheckpoint rank{.states = std::move(states)};
  return deriveCheckpoint({&rank, 1});
}

TEST(ByteRanges, LeaveOutHolesAndMergeWhatTouches) {
  std::vector states{valueAt("b", 16), valueAt("a", 0)};
  EXPECT_EQ(byteRanges(states, 1),
            (std::vector<ByteRange>{{0, 0, 4, 0}, {0, 16, 20, 4}}));
  EXPECT_TRUE(derive(states).layout);
  states[0].offset = 4;
  EXPECT_EQ(byteRanges(states, 1), (std::vector<ByteRange>{{0, 0, 8, 0}}));
  states[0].buffer = 1;
  EXPECT_EQ(byteRanges(states, 1).size(), 2U);
}

TEST(CheckpointLayout, RefusesStatesThatOverlapAtFullCapacity) {
  EXPECT_TRUE(failsWith("state_overlap",
                        [] { derive({valueAt("a", 0), valueAt("b", 0)}); }));
  StateLayout prefix = valueAt("a", 0);
  prefix.contents = "prefix";
  prefix.shape = {64};
  EXPECT_TRUE(
      failsWith("state_overlap", [&] { derive({prefix, valueAt("b", 252)}); }));
  EXPECT_TRUE(derive({prefix, valueAt("b", 256)}).layout);
}

TEST(CheckpointLayout, FindsABufferThatOutlivesAStepAndIsNoState) {
  RankPlan rank = triplingRank(1);
  rank.checkpoint = {.states = {valueAt("u", 0)}};
  rank.buffers.push_back({Space::Input, DType::Float64, {8}});
  BufferId log = std::ssize(rank.buffers) - 1;
  rank.inputs.push_back({"log", log});
  rank.actions.emplace_back(Update{log, U, U});
  RankCheckpoint placed = placeStates(rank);
  JobCheckpoint job = deriveCheckpoint({&placed, 1});
  ASSERT_EQ(job.reasons.size(), 1U);
  EXPECT_EQ(job.reasons[0].cause, "uncovered_buffer");
}

TEST(CheckpointLayout, IsDerivedAgainThoughItsFingerprintsAgree) {
  Plan plan = planOf({triplingRank(1)});
  RankPlan &rank = plan.ranks[0];
  rank.checkpoint = {.states = {valueAt("u", 0)}};
  std::vector<RankCheckpoint> derived;
  plan.checkpoint = deriveFromPlans(plan, plan.ranks, derived);
  rank.checkpoint = derived[0];
  WrittenPlan written(plan);
  EXPECT_EQ(printCheckpoint(loadPlan(written.path())
                                .ranks[0]
                                .checkpoint.value_or(RankCheckpoint())),
            printCheckpoint(derived[0]));

  // The rank is sound alone, and now has a reason that the header lacks.
  derived[0].kernels = {{"k", "c"}};
  deriveCheckpoint(derived);
  rank.checkpoint = derived[0];
  verifyRank(plan, rank);
  EXPECT_TRUE(failsWith("layout_mismatch", [&] { verifyPlan(plan); }));
}

bool isLegal(const StepRule &rule, int64_t previous, int64_t step,
             int64_t total) {
  auto suits = [](const StepLimit &limit, int64_t steps) {
    return steps >= limit.min && steps % limit.multiple == 0;
  };
  return suits(rule.before, step - previous) &&
         (step == total ? rule.atEnd : suits(rule.after, total - step));
}

TEST(LegalSteps, LimitLengthsAndNotPositions) {
  auto legal = [](int64_t previous, int64_t step, int64_t total) {
    return LegalSteps({{4, 4}, {2, 3}, true}, previous, total)
               .latestUpTo(step) == step;
  };
  EXPECT_TRUE(legal(3, 7, 7) && legal(3, 7, 10));
  EXPECT_FALSE(legal(3, 8, 8) || legal(7, 7, 7) || legal(8, 7, 7) ||
               legal(0, 0, 0) || legal(3, 7, 6) || legal(3, 7, 9));
}

TEST(LegalSteps, MatchASearchOfAllSteps) {
  std::mt19937 random(1);
  auto draw = [&] { return static_cast<int64_t>(1 + random() % 9); };
  std::vector<StepRule> rules{{{4, 4}, {2, 3}, true}};
  while (rules.size() < 40)
    rules.push_back({{draw(), draw()}, {draw(), draw()}, draw() > 4});
  for (const StepRule &rule : rules)
    for (int64_t total = 0; total <= 32; ++total)
      for (int64_t previous = 0; previous <= total; ++previous) {
        LegalSteps legal(rule, previous, total);
        std::optional<int64_t> latest, earliest;
        for (int64_t up = 0, down = 34; down >= 0; ++up, --down) {
          latest = isLegal(rule, previous, up, total) ? up : latest;
          earliest = isLegal(rule, previous, down, total) ? down : earliest;
          ASSERT_TRUE(legal.latestUpTo(up) == latest &&
                      legal.earliestFrom(down) == earliest)
              << previous << " " << up << " " << total;
        }
      }
}

TEST(LegalSteps, AreFoundAtOnceInTheLongestRun) {
  StepRule rule{{1, (1LL << 31) - 1}, {1, (1LL << 31) + 11}};
  int64_t step =
      LegalSteps(rule, 5, INT64_MAX).latestUpTo(INT64_MAX).value_or(0);
  EXPECT_TRUE(isLegal(rule, 5, step, INT64_MAX));
  EXPECT_LE(INT64_MAX - step, rule.before.multiple * rule.after.multiple);
}

} // namespace
