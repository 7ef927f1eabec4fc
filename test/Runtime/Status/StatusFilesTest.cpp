// Tests how status files are merged, and what a rank's shared record shows.

#include "Fixtures.h"

#include "Runtime/Status/HostTable.h"
#include "Runtime/Status/NoteFile.h"
#include "Runtime/Status/ProgressRecorder.h"
#include "dagplan/Runtime/Core/Job.h"
#include "dagplan/Runtime/Status/Collector.h"
#include "dagplan/Runtime/Status/Diagnosis.h"
#include "dagplan/Support/Files.h"

#include <thread>
#include <utility>

using namespace dagplan::status;
namespace fs = std::filesystem;

namespace dagplan::test {
namespace {

using enum Phase;

/// Writes the files of hosts that have two ranks each, at times that the test
/// chooses.
struct Cluster {
  explicit Cluster(int64_t hosts)
      : run{directory.path(), RunFolder::newId(), 2 * hosts, hosts, 100} {
    fs::create_directory(run.path());
  }

  void publish(int64_t host, int64_t step, double time) const {
    HostFile file{step, time};
    auto first = static_cast<uint64_t>(2 * host);
    file.report.add({first, first + 2}, {Running, step});
    Collector(run).mergeChildren(host, time, file);
    run.write(host, file, 0);
  }

  void publishAll(int64_t step, double time, int64_t lost = -1) const {
    for (int64_t host = run.hosts; host-- > 0;)
      if (host != lost)
        publish(host, step, time);
  }

  std::string text(double now) const {
    return describeRankStates(Collector(run).snapshot(now));
  }

  TemporaryFolder directory;
  RunFolder run;
};

TEST(StatusFiles, MergeInATreeAndOutliveALostHost) {
  // Hosts 65 to 128 are below host 1, and host 129 is below host 2.
  Cluster cluster(130);
  cluster.publishAll(1, 0);
  EXPECT_EQ(cluster.text(1), "ranks 0-259: running, step 1\n");
  EXPECT_EQ(cluster.run.read(2)->report.states.spans().size(), 2U);

  cluster.publishAll(2, 10, /*lost=*/1);
  EXPECT_EQ(cluster.text(10),
            "ranks 0-1,4-259: running, step 2\nranks 2-3: running, step 1\n");
  cluster.publishAll(3, 40, /*lost=*/1);
  EXPECT_EQ(cluster.text(40),
            "ranks 2-3: timed_out, silent for 40 s; last seen "
            "at step 1 (the likely cause)\n"
            "ranks 0-1,4-259: running, step 3\n");

  cluster.publishAll(4, 80, /*lost=*/0);
  EXPECT_EQ(cluster.text(80),
            "ranks 0-1: timed_out, silent for 40 s; last seen "
            "at step 3 (the likely cause)\n"
            "ranks 2-259: running, step 4\n");
}

TEST(StatusFiles, NameAFrozenHostForWhichProgramsWait) {
  for (int64_t frozen : {0, 1}) {
    Cluster cluster(2);
    for (int64_t host : {1, 0}) {
      HostFile file{1, host == frozen ? 0.0 : 10.0};
      auto first = static_cast<uint64_t>(2 * host);
      file.report.add({first, first + 2},
                      {.phase = Running, .step = 4, .doing = "at a.py:1"},
                      host == frozen ? Location() : Location{Activity::Peers});
      file.report.stalledSeconds = host == frozen ? 0 : 9;
      Collector(cluster.run).mergeChildren(host, file.time, file);
      cluster.run.write(host, file, 0);
    }
    auto first = static_cast<uint64_t>(2 * frozen);
    EXPECT_EQ(diagnose(Collector(cluster.run).snapshot(10)).causes,
              (std::vector<RankRange>{{first, first + 2}}));
  }
}

TEST(StatusFiles, OlderAndForeignFilesHaveNoEffect) {
  Cluster cluster(2), other(2);
  cluster.publishAll(5, 0);
  Collector collector(cluster.run);
  Snapshot before = collector.snapshot(0);
  cluster.publish(1, 4, 0);
  EXPECT_EQ(cluster.text(10), "ranks 0-3: running, step 5\n");
  cluster.publish(0, 4, 0);
  EXPECT_EQ(collector.snapshot(0).states, before.states);

  other.publishAll(9, 0);
  fs::copy_file(other.run.hostPath(1), cluster.run.hostPath(1),
                fs::copy_options::overwrite_existing);
  cluster.publish(0, 6, 0);
  EXPECT_EQ(cluster.text(0), "ranks 0-1: running, step 6\nranks 2-3: absent\n");

  writeFile(cluster.run.hostPath(0), "{\"run\":");
  EXPECT_EQ(collector.snapshot(0).states, before.states);
  EXPECT_TRUE(collector.error().starts_with("invalid_rank_map"));
}

TEST(StatusFiles, KeepTheFirstFailure) {
  Cluster cluster(1);
  cluster.publish(0, 5, 0);
  NoteFile notes(cluster.run.notesPath(0));
  for (const char *reason : {"first\nof two", "second"}) {
    RankSample note{1, Failed, {6}};
    note.reason.assign(reason);
    notes.append(note);
  }
  notes.append({0, Running, {4}});
  EXPECT_EQ(cluster.text(1), "rank 1: failed at step 6: first of two\n"
                             "rank 0: running, step 5\n");
  EXPECT_EQ(Collector(cluster.run).snapshot(6).states.find(0)->step, 5);
  notes.append({0, Running, {7}});
  EXPECT_EQ(Collector(cluster.run).snapshot(6).states.find(0)->step, 7);
}

TEST(StatusFiles, NameTheFirstToDieWhenAllAreSilent) {
  Cluster cluster(1);
  cluster.publish(0, 5, 0);
  NoteFile notes(cluster.run.notesPath(0));
  RankSample death{1, TimedOut, {6}};
  death.reason.assign("it died first");
  notes.append(death);
  notes.append({1, Running, {6}});
  EXPECT_EQ(cluster.text(9),
            "rank 1: timed_out, silent for 9 s; last seen at step 6 (the "
            "likely cause)\n"
            "rank 0: timed_out, silent for 9 s; last seen at step 5\n");
}

TEST(StatusFiles, AreNeverSeenInPart) {
  Cluster cluster(1);
  auto write = [&](int64_t counter) {
    HostFile file{counter};
    file.report.add({0, 1},
                    {Failed, counter, std::string(counter * 997 % 20000, 'x')});
    cluster.run.write(0, file, 0);
  };
  write(1);
  constexpr int64_t last = 300;
  std::jthread writer([&] {
    for (int64_t counter = 2; counter <= last; ++counter)
      write(counter);
  });
  for (int64_t seen = 1; seen < last; std::this_thread::yield()) {
    int64_t counter = cluster.run.read(0).value().counter;
    ASSERT_GE(counter, std::exchange(seen, counter));
  }
}

TEST(StatusSlots, FollowAJobAndShowAStallAfterThirtySeconds) {
  WrittenPlan plan(planOf({triplingRank(4)}));
  runtime::Job job(plan.path(), {.threads = 1});
  job.ranks()[0]->setInput("u", counting({4, 8}).view());
  HostTable table(1);
  ProgressRecorder recorder(table.records()[0]);
  recorder.observe(*job.ranks()[0], 1);
  table.records()[0].setPhase(Running);
  job.step();
  job.step();
  auto after = [&](int64_t milliseconds) {
    std::vector<RankSample> samples = table.readAll();
    samples[0].idleMilliseconds = milliseconds;
    Snapshot snapshot(1);
    snapshot.merge(toReport(samples, unresponsiveSeconds));
    return describeRankStates(snapshot);
  };
  recorder.onAction(2, 1);
  EXPECT_EQ(after(29'999), "rank 0: running, step 2\n");
  EXPECT_EQ(after(30'000),
            "rank 0: running, step 2, stalled in action 1 (copy)\n");
  recorder.onDeviceWait();
  EXPECT_EQ(after(30'000),
            "rank 0: running, step 2, stalled, waiting for its GPU\n");
  recorder.onAction(2, 1);
  EXPECT_EQ(table.read(0).location.activity, Activity::Device);
  recorder.onAction(2, 1);
  EXPECT_EQ(table.read(0).location.activity, Activity::Action);
  recorder.onCheckpoint("write", false);
  recorder.onFailure("no space");
  recorder.onFailure("later");
  EXPECT_EQ(after(0),
            "rank 0: failed at step 2 in checkpoint phase write: no space\n");
}

} // namespace
} // namespace dagplan::test
