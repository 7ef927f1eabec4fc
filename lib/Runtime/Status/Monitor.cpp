// Runs the thread that publishes a host's status and watches for stalls, and
// records how a run ends.

#include "dagplan/Runtime/Status/Monitor.h"

#include "ProgressRecorder.h"
#include "Publisher.h"
#include "dagplan/Runtime/Status/Diagnosis.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/StagedOutput.h"

#include <cassert>
#include <condition_variable>
#include <deque>
#include <thread>

namespace dagplan::status {

using Seconds = std::chrono::duration<double>;

class Monitor::Impl {
public:
  Impl(MonitorOptions given, runtime::Communicator *communicator, int64_t ranks)
      : options(std::move(given)), communicator(communicator),
        id(runtime::ProcessGroup(communicator).broadcast(RunFolder::newId())),
        table(communicator ? HostTable(*communicator, id) : HostTable(ranks)),
        run{options.directory, id, ranks, table.hosts, options.steps} {
    for (RankRecord &record : table.ownRecords()) {
      record.heartbeat = hostMilliseconds();
      recorders.emplace_back(record).announce(Activity::Outside, "starting");
      record.setPhase(Phase::Starting);
    }
    publisher.emplace(run, table, communicator);
    thread =
        std::jthread([this](const std::stop_token &stop) { runThread(stop); });
  }

  void finishTogether() {
    for (RankRecord &record : table.ownRecords())
      record.setPhase(Phase::Stopped);
    waitForPeers();
    thread = {};
    // After this barrier no thread is publishing, so no older file can replace
    // the final one.
    waitForPeers();
    if (table.firstOwn != 0)
      return;
    Report report;
    if (table.host == 0)
      report.add({0, static_cast<uint64_t>(run.ranks)},
                 table.read(0).toState());
    publisher->publishUnmerged(table.host == 0 ? report : ownReport());
  }

  /// Waits for no other process. It leaves notes, which take precedence over
  /// any older status that another process may still publish.
  void finishAlone() {
    thread = {};
    for (size_t index = 0; index < table.ownCount; ++index) {
      table.ownRecords()[index].setPhase(Phase::Stopped);
      publisher->note(table.read(table.firstOwn + index));
    }
    publisher->publish(ownReport());
    // An old heartbeat makes another process take over publishing at once.
    table.ownRecords()[0].heartbeat -= frozenMilliseconds;
  }

  void fail(std::string_view reason) {
    thread = {};
    bool isKnown =
        std::ranges::any_of(table.readAll(), [&](const RankSample &r) {
          return table.ownCount > 1 && r.phase == Phase::Failed;
        });
    for (size_t index = 0; index < table.ownCount; ++index) {
      if (isKnown)
        table.ownRecords()[index].setPhase(Phase::Stopped);
      table.ownRecords()[index].fail(reason);
      publisher->note(table.read(table.firstOwn + index));
    }
    if (!table.flags().isRunEnding.exchange(true))
      publisher->publish(ownReport());
  }

  /// Marks the stalled ranks of this host as timed out, and returns the report.
  std::string timeOut(bool includesOwnRanks) {
    std::this_thread::sleep_for(Seconds(secondsForOtherHosts()));
    std::vector<RankSample> samples = table.readAll();
    for (size_t index = 0; index < samples.size(); ++index) {
      RankSample &sample = samples[index];
      // Ranks come to a halt one after the other, so half the timeout is enough
      // to count as stalled.
      if (!isStalled(sample, options.stallSeconds / 2) &&
          !(includesOwnRanks && table.owns(index)))
        continue;
      table.records()[index].timeOut(options.stallSeconds);
      PackedLocation location = sample.location;
      sample = table.read(index);
      sample.location = location;
      publisher->note(sample);
    }
    Report report = toReport(samples, stalledSeconds());
    publisher->publish(report);
    std::string text = describeRankStates(publisher->view(report));
    text.pop_back();
    return text;
  }

  /// Handles a timeout of this process's own. Where that ends the job, only one
  /// rank of a host reports it. The others wait here to be ended by that one,
  /// and return "" if they are not.
  std::string reportOwnTimeout() {
    if (!table.flags().isRunEnding.exchange(true) || !options.exitOnStall)
      return timeOut(/*includesOwnRanks=*/true);
    std::this_thread::sleep_for(Seconds(unresponsiveSeconds));
    return "";
  }

  MonitorOptions options;
  runtime::Communicator *communicator;
  std::string id;
  HostTable table;
  RunFolder run;
  std::deque<ProgressRecorder> recorders;
  /// Each rank gets its earlier observer back when the monitor stops.
  std::vector<std::pair<runtime::Rank *, runtime::RankObserver *>> observed;

private:
  double stalledSeconds() const {
    return std::min(unresponsiveSeconds, options.stallSeconds);
  }

  Report ownReport() const {
    return toReport(table.readAll(), stalledSeconds());
  }

  void waitForPeers() const {
    if (communicator)
      communicator->waitUntilAllFinish();
  }

  /// Returns how long to wait for the stalls of other hosts to be merged up the
  /// tree of files. Host 0 waits less, so that it usually ends the job before
  /// another host prints a second report.
  double secondsForOtherHosts() const {
    if (run.hosts == 1 || run.directory.empty())
      return 0;
    double levels = std::ceil(std::log(run.hosts) / std::log(fanIn));
    return 2 + levels + (table.host == 0 ? 0 : 3);
  }

  /// Returns whether this process publishes the host's file. It takes over from
  /// a publisher that is stopped or dead.
  bool isPublisher() const {
    size_t current = table.flags().publisher;
    return current == table.firstOwn ||
           (hostMilliseconds() - table.records()[current].heartbeat >
                frozenMilliseconds &&
            table.records()[current].heartbeat != 0 &&
            table.flags().publisher.compare_exchange_strong(current,
                                                            table.firstOwn));
  }

  /// A rank that waits too long for a message ends the run itself, through MPI.
  /// This ends the run if no rank is waiting for one.
  void exitIfStalled(int64_t awakeSince) {
    double limit = options.stallSeconds + 1;
    auto isStuck = [&](const RankSample &sample) {
      bool isFrozen = sample.location.activity == Activity::Frozen;
      return (sample.phase == Phase::Running ||
              (options.followsProgram && isFrozen)) &&
             isStalled(sample, limit);
    };
    if (static_cast<double>(hostMilliseconds() - awakeSince) > 1e3 * limit &&
        std::ranges::any_of(table.readAll(), isStuck) &&
        !table.flags().isRunEnding.exchange(true))
      options.exitOnStall(timeOut(/*includesOwnRanks=*/false));
  }

  void show(const Report &report) const {
    Snapshot snapshot(run.ranks);
    snapshot.steps = run.steps;
    snapshot.merge(report);
    options.show(snapshot);
  }

  void runThread(const std::stop_token &stop) {
    constexpr int64_t publishMilliseconds = 950;
    bool shows = options.show && table.host == 0;
    Seconds period(shows ? std::min(options.showSeconds, 1.0) : 1);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    Report published;
    int64_t awakeSince = hostMilliseconds(), publishedAt = 0;
    for (; !stop.stop_requested();
         sleeper.wait_for(lock, stop, period, [] { return false; })) {
      int64_t now = hostMilliseconds();
      // A job that was suspended as a whole has not stalled.
      if (now - table.ownRecords()[0].heartbeat.exchange(now) >
          frozenMilliseconds)
        awakeSince = now;
      if (!isPublisher())
        continue;
      Report own = ownReport();
      if (now - publishedAt >= publishMilliseconds) {
        published = publisher->publish(own);
        publishedAt = now;
        if (options.exitOnStall)
          exitIfStalled(awakeSince);
      }
      published.merge(own);
      if (shows && !table.flags().isRunEnding)
        show(published);
    }
  }

  std::optional<Publisher> publisher;
  std::jthread thread;
};

void exitWithReport(double seconds, const std::string &report) {
  std::fprintf(stderr, "error: timed out: no progress for %s s\n%s\n",
               toJson(seconds).c_str(), report.c_str());
  abandonTemporaryFolders();
  std::_Exit(3);
}

Monitor::Monitor() = default;

Monitor::~Monitor() {
  if (impl && !impl->options.endsWithProcess())
    fail("the run was dropped before its end");
}

void Monitor::start(MonitorOptions options, runtime::Communicator *communicator,
                    int64_t ranks) {
  assert(!impl && "a monitor follows one run at a time");
  impl = std::make_unique<Impl>(std::move(options), communicator, ranks);
}

void Monitor::stopIfProcessGoesOn() {
  if (impl->options.endsWithProcess())
    return;
  for (auto [rank, observer] : impl->observed)
    rank->observer = observer;
  impl.reset();
}

void Monitor::observe(std::span<runtime::Rank *const> ranks) {
  if (!impl)
    return;
  for (size_t k = 0; k < ranks.size(); ++k) {
    impl->observed.emplace_back(ranks[k], ranks[k]->observer);
    impl->recorders.at(k).observe(*ranks[k], impl->run.ranks);
  }
}

RankRecord &Monitor::record() const { return impl->table.ownRecords()[0]; }

void Monitor::announce(std::string_view what, bool awaitsPeers) {
  if (!impl)
    return;
  for (ProgressRecorder &recorder : impl->recorders)
    recorder.announce(awaitsPeers ? Activity::Peers : Activity::Outside, what);
}

void Monitor::setPhase(Phase phase, int64_t stepsDone) {
  if (!impl)
    return;
  for (ProgressRecorder &recorder : impl->recorders)
    recorder.onStepsDone(stepsDone);
  for (RankRecord &record : impl->table.ownRecords())
    record.setPhase(phase);
}

void Monitor::finish() {
  if (!impl)
    return;
  impl->options.endsWithProcess() ? impl->finishTogether()
                                  : impl->finishAlone();
  stopIfProcessGoesOn();
}

void Monitor::fail(std::string_view reason) {
  if (!impl)
    return;
  impl->fail(reason);
  stopIfProcessGoesOn();
}

std::string Monitor::timeOut() {
  std::string report = impl->reportOwnTimeout();
  stopIfProcessGoesOn();
  return report;
}

void Monitor::rethrow() {
  try {
    throw;
  } catch (const TimeoutError &error) {
    if (!impl)
      throw;
    std::string report = timeOut();
    throw TimeoutError(
        concat(error.what(), report.empty() ? "" : "\n", report));
  } catch (const std::bad_alloc &) {
    fail("out of memory");
    throw;
  } catch (const std::exception &error) {
    fail(error.what());
    throw;
  }
}

} // namespace dagplan::status
