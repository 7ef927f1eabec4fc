// Tests waiting for a run, finding the cause of a failure, and the size of the
// status of many ranks.

#include "Fixtures.h"

#include "dagplan/Format/PlanFacts.h"
#include "dagplan/Runtime/Status/Diagnosis.h"
#include "dagplan/Runtime/Status/Wait.h"

using namespace dagplan::status;

namespace dagplan::test {
namespace {

using Ranges = std::vector<RankRange>;

void set(Snapshot &snapshot, RankRange ranks, const RankState &state,
         const Location &location = {}) {
  Report report;
  report.add(ranks, state, location);
  snapshot.merge(report);
}

Snapshot withPhases(const std::vector<Phase> &phases) {
  Snapshot snapshot(phases.size());
  for (uint64_t rank = 0; rank < phases.size(); ++rank)
    set(snapshot, {rank, rank + 1}, {phases[rank]});
  return snapshot;
}

/// Each snapshot comes at its time, on a clock that only `pause` moves.
struct ScriptedSource final : SnapshotSource {
  ScriptedSource(std::map<double, Snapshot> events = {}, double closesAt = 1e9)
      : events(std::move(events)), closesAt(closesAt) {}

  std::optional<Snapshot> latest() override {
    auto next = events.upper_bound(now);
    if (next == events.begin())
      return std::nullopt;
    return std::prev(next)->second;
  }
  bool isClosed() const override { return now >= closesAt; }
  double pause() override {
    ++now;
    return 1;
  }

  std::map<double, Snapshot> events;
  double closesAt, now = 0;
};

using enum Phase;

TEST(StatusWait, GivesUpWithWhatItHas) {
  ScriptedSource nothing;
  WaitOutcome outcome = waitFor(Goal::Started, nothing, 3);
  EXPECT_EQ(outcome.result, WaitResult::Incomplete);
  EXPECT_EQ(outcome.snapshot.states, Snapshot(3).states);
  EXPECT_EQ(nothing.now, 30);

  Snapshot some = withPhases({Running, Absent, Starting});
  ScriptedSource idle({{5, some}}), closed({{5, some}}, 8);
  for (ScriptedSource *script : {&idle, &closed}) {
    outcome = waitFor(Goal::Started, *script, 3);
    EXPECT_EQ(outcome.result, WaitResult::Incomplete);
    EXPECT_EQ(outcome.snapshot.states, some.states);
  }
  EXPECT_EQ(idle.now, 35);
  EXPECT_EQ(closed.now, 8);
  markAbsentAsTimedOut(outcome.snapshot, 30);
  EXPECT_EQ(describeRankStates(outcome.snapshot),
            "rank 1: timed_out, silent for 30 s (the likely cause)\n"
            "rank 0: running\nrank 2: starting\n");
}

TEST(StatusWait, GoesOnWhileAnswersCome) {
  ScriptedSource slow({{29, withPhases({Starting, Absent, Absent})},
                       {58, withPhases({Starting, Starting, Absent})},
                       {87, withPhases({Running, Starting, Starting})}});
  EXPECT_EQ(waitFor(Goal::Started, slow, 3).result, WaitResult::Success);
  EXPECT_EQ(slow.now, 87);
}

TEST(StatusWait, JudgesStartUpAndShutdown) {
  auto result = [](Goal goal, const std::vector<Phase> &phases) {
    ScriptedSource script({{0, withPhases(phases)}});
    return waitFor(goal, script, phases.size()).result;
  };
  for (Phase ending : {Stopping, Stopped, Failed, TimedOut})
    EXPECT_EQ(result(Goal::Started, {Running, ending}), WaitResult::Failure);
  EXPECT_EQ(result(Goal::Started, {Absent, Failed}), WaitResult::Incomplete);
  EXPECT_EQ(result(Goal::Finished, {Stopped, Stopped}), WaitResult::Success);
  EXPECT_EQ(result(Goal::Finished, {Running, Failed}), WaitResult::Failure);
  EXPECT_EQ(result(Goal::Finished, {Stopping, Stopped}),
            WaitResult::Incomplete);
}

Location awaiting(int64_t offset) {
  return {Activity::Receive, 7, "u", offset};
}

TEST(StatusDiagnosis, FollowsWaitsToAKernel) {
  Snapshot snapshot(1000);
  set(snapshot, {0, 1000}, {Running, 7});
  EXPECT_EQ(diagnose(snapshot), Diagnosis());
  set(snapshot, {0, 500}, {Running, 7}, awaiting(1));
  set(snapshot, {500, 501}, {Running, 7}, {Activity::Kernel, 7, "flux"});
  set(snapshot, {999, 1000}, {Running, 7}, awaiting(1));
  EXPECT_EQ(outcomeName(snapshot), "stalled");
  EXPECT_EQ(describeRankStates(snapshot),
            "rank 500: running, step 7, stalled in kernel flux\n"
            "ranks 0-499,999 wait for rank 500, directly or through others\n"
            "  ranks 0-499,999: running, step 7, stalled, waiting for their "
            "rank + 1 to send tag u\n"
            "ranks 501-998: running, step 7\n");
}

TEST(StatusDiagnosis, FindsACycleAndASlowRank) {
  Snapshot snapshot(7);
  set(snapshot, {0, 7}, {Running, 7});
  set(snapshot, {0, 3}, {Running, 7}, awaiting(1));
  set(snapshot, {3, 4}, {Running, 7}, awaiting(-1));
  set(snapshot, {6, 7}, {Running, 7}, awaiting(-1));
  EXPECT_EQ(diagnose(snapshot),
            (Diagnosis{{{2, 4}, {5, 6}}, {{2, 4}}, {{0, 2}, {6, 7}}}));
  EXPECT_TRUE(describeRankStates(snapshot).starts_with(
      "a cycle of waits runs through ranks 2-3\n"));
}

TEST(StatusDiagnosis, TellsCausesFromVictims) {
  RankState silent{.phase = TimedOut, .step = 7, .silent = true};
  Snapshot killed(4);
  set(killed, {0, 4}, {.phase = Stopping, .step = 7, .signal = "SIGTERM"});
  Snapshot cancelled = killed;
  cancelled.resolveSignals();
  EXPECT_EQ(describeRankStates(cancelled),
            "ranks 0-3: failed on SIGTERM at step 7\n");

  set(killed, {1, 2}, silent, awaiting(-1));
  set(killed, {2, 3}, {Failed, 7, "MPI failed"}, awaiting(-1));
  killed.resolveSignals();
  EXPECT_EQ(diagnose(killed), (Diagnosis{{{1, 2}}, {}, {{2, 3}}}));
  EXPECT_EQ(killed.states.find(0)->phase, Stopped);

  set(killed, {0, 1}, {TimedOut, 7, "died first", "", 0, true});
  EXPECT_EQ(diagnose(killed), (Diagnosis{{{0, 1}}, {}, {{1, 3}}}));

  Snapshot aborted(4);
  set(aborted, {0, 4}, silent);
  set(aborted, {3, 4}, {Failed, 7, "bad\033[2Jindex"});
  EXPECT_EQ(diagnose(aborted).causes, (Ranges{{3, 4}}));
  EXPECT_TRUE(describeRankStates(aborted).starts_with(
      "rank 3: failed at step 7: bad [2Jindex\n"));
}

TEST(StatusDiagnosis, BlamesRanksThatStayAwayFromACollective) {
  Snapshot snapshot(4);
  set(snapshot, {0, 2}, {TimedOut, 7, "", "", 5},
      {Activity::Peers, 7, "in allreduce"});
  EXPECT_EQ(diagnose(snapshot), Diagnosis{});

  set(snapshot, {2, 3}, {Stopped, 7});
  set(snapshot, {3, 4}, {.phase = Running, .step = 7, .doing = "planning"});
  EXPECT_EQ(diagnose(snapshot), (Diagnosis{{{2, 4}}, {}, {{0, 2}}}));

  set(snapshot, {1, 2}, {TimedOut, 7, "", "", 5}, {Activity::Frozen, 7});
  EXPECT_EQ(diagnose(snapshot), (Diagnosis{{{1, 2}}, {}, {{0, 1}}}));
}

TEST(StatusSize, AMillionRanksFitOnAScreen) {
  constexpr uint64_t ranks = 1'000'000;
  Snapshot snapshot(ranks);
  snapshot.run = "0123456789abcdef";
  set(snapshot, {0, ranks}, {Running, 120});
  for (int64_t k = 0; k < 10; ++k) {
    uint64_t rank = 104'096 + 98'765 * k;
    set(snapshot, {rank, rank + 1},
        {Failed, 110 + k,
         concat("graph/rank", rank, ".json: node 'n", k,
                "' (solver.py:120): an index is out of range")},
        {Activity::Kernel, 110 + k, concat("flux", k)});
  }
  EXPECT_LT(printJson(snapshot).size(), 4096U);
  std::string text = describe(snapshot);
  EXPECT_EQ(std::ranges::count(text, '\n'), 12);
  EXPECT_NE(text.find("rank 992981: failed at step 119 in kernel flux9"),
            text.npos);

  for (uint64_t rank = 0; rank < 700; ++rank)
    set(snapshot, {rank, rank + 1},
        {static_cast<Phase>(rank % 7), static_cast<int64_t>(rank)},
        awaiting(rank % 2 == 0 ? 1 : -1));
  EXPECT_LT(std::ranges::count(describe(snapshot), '\n'), 25);
}

TEST(StatusSize, ARingHasTheSameSpansAtAnySize) {
  auto describeRing = [](int64_t ranks) {
    format::Plan plan{.target = "cpu"};
    for (int64_t r = 0; r < ranks; ++r) {
      format::RankPlan &rank = plan.ranks.emplace_back(format::RankPlan{r});
      format::Staging dense(format::Layout::dense(), format::Fill::Copy);
      rank.transfers = {
          {.id = 0, .src = r, .dst = (r + 1) % ranks, .staging = dense},
          {.id = 1,
           .src = (r + ranks - 1) % ranks,
           .dst = r,
           .staging = dense}};
      rank.messages = {{0, format::Direction::Send, 0, 64, {{0}}},
                       {1, format::Direction::Receive, 0, 64, {{1}}}};
    }
    return format::factsOf(plan).describe();
  };
  for (int64_t ranks : {10, 10'000}) {
    std::string all = concat(" on ranks 0-", ranks - 1, "\n");
    EXPECT_EQ(describeRing(ranks),
              concat("  device: \"cpu\"", all, "  sent_bytes: 64", all,
                     "  send_offsets: [1]", all, "  received_bytes: 64", all,
                     "  receive_offsets: [-1]", all));
  }
  constexpr int64_t million = 1'000'000;
  RankFacts facts(million);
  for (int64_t r = 0; r < million; ++r)
    facts.add("next", r, offsetToPeer(r, (r + 1) % million, million));
  EXPECT_EQ(facts.describe(), "  next: 1 on ranks 0-999999\n");
}

} // namespace
} // namespace dagplan::test
