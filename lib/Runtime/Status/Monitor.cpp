#include "dagplan/Runtime/Status/Monitor.h"

#include "Beacon.h"
#include "Publisher.h"
#include "dagplan/Runtime/Status/Diagnosis.h"
#include "dagplan/Support/Fail.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace dagplan::status {
namespace {

using Seconds = std::chrono::duration<double>;

std::string agreeOnId(runtime::Communicator *peers) {
  return peers ? peers->broadcast(RunFolder::newId()) : RunFolder::newId();
}

} // namespace

class Monitor::Process {
public:
  Process(MonitorOptions given, runtime::Communicator *peers, int64_t ranks)
      : options(std::move(given)), peers(peers), id(agreeOnId(peers)),
        board(peers ? HostBoard(*peers, id) : HostBoard(ranks)),
        run{options.directory, id, ranks, board.hosts, options.steps} {
    for (Slot &slot : board.ownSlots()) {
      slot.heartbeat = hostMilliseconds();
      beacons.emplace_back(slot).announce(Activity::Outside, "starting");
      slot.setPhase(Phase::Starting);
    }
    publisher.emplace(run, board, peers);
    thread = std::jthread([this](const std::stop_token &stop) { serve(stop); });
  }

  void finish() {
    for (Slot &slot : board.ownSlots())
      slot.setPhase(Phase::Stopped);
    waitForPeers();
    thread = {};
    // No older file can now replace the last.
    waitForPeers();
    if (board.firstOwn != 0)
      return;
    Report report;
    if (board.host == 0)
      report.add({0, static_cast<uint64_t>(run.ranks)},
                 board.read(0).toState());
    publisher->publishAlone(board.host == 0 ? report : sample());
  }

  /// The notes outrank any older file that another process may yet publish.
  void finishAlone() {
    thread = {};
    for (size_t slot = 0; slot < board.owned; ++slot) {
      board.ownSlots()[slot].setPhase(Phase::Stopped);
      publisher->note(board.read(board.firstOwn + slot));
    }
    publisher->publish(sample());
    // So that another process takes over at once.
    board.ownSlots()[0].heartbeat -= frozenMilliseconds;
  }

  void fail(std::string_view reason) {
    thread = {};
    bool isKnown = std::ranges::any_of(board.readAll(), [&](const Reading &r) {
      return board.owned > 1 && r.phase == Phase::Failed;
    });
    for (size_t slot = 0; slot < board.owned; ++slot) {
      if (isKnown)
        board.ownSlots()[slot].setPhase(Phase::Stopped);
      board.ownSlots()[slot].fail(reason);
      publisher->note(board.read(board.firstOwn + slot));
    }
    if (!board.flags().ending.exchange(true))
      publisher->publish(sample());
  }

  std::string timeOut(bool includesOwnRanks) {
    std::this_thread::sleep_for(Seconds(secondsForOtherHosts()));
    std::vector<Reading> readings = board.readAll();
    for (size_t slot = 0; slot < readings.size(); ++slot) {
      Reading &reading = readings[slot];
      // Ranks come to a halt one after the other.
      if (!isStalled(reading, options.stallSeconds / 2) &&
          !(includesOwnRanks && board.owns(slot)))
        continue;
      board.slots()[slot].timeOut(options.stallSeconds);
      Spot spot = reading.spot;
      reading = board.read(slot);
      reading.spot = spot;
      publisher->note(reading);
    }
    Report report = toReport(readings, stalledSeconds());
    publisher->publish(report);
    std::string text = describeRankStates(publisher->view(report));
    text.pop_back();
    return text;
  }

  MonitorOptions options;
  runtime::Communicator *peers;
  std::string id;
  HostBoard board;
  RunFolder run;
  std::deque<Beacon> beacons;

private:
  double stalledSeconds() const {
    return std::min(patienceSeconds, options.stallSeconds);
  }

  Report sample() const { return toReport(board.readAll(), stalledSeconds()); }

  void waitForPeers() const {
    if (peers)
      peers->waitUntilAllFinish();
  }

  /// For their stalls to come up the tree. The first host has a head start, so
  /// that as a rule there is one report.
  double secondsForOtherHosts() const {
    if (run.hosts == 1 || run.directory.empty())
      return 0;
    double levels = std::ceil(std::log(run.hosts) / std::log(fanIn));
    return 2 + levels + (board.host == 0 ? 0 : 3);
  }

  /// Another process takes over from one that is stopped or dead.
  bool isPublisher() const {
    size_t current = board.flags().publisher;
    return current == board.firstOwn ||
           (hostMilliseconds() - board.slots()[current].heartbeat >
                frozenMilliseconds &&
            board.slots()[current].heartbeat != 0 &&
            board.flags().publisher.compare_exchange_strong(current,
                                                            board.firstOwn));
  }

  /// A rank that waits for a message ends the run itself, through MPI. This is
  /// for when none does.
  void giveUpIfStalled(int64_t awakeSince) {
    double limit = options.stallSeconds + 1;
    auto isStuck = [&](const Reading &reading) {
      return reading.phase == Phase::Running && isStalled(reading, limit);
    };
    if (static_cast<double>(hostMilliseconds() - awakeSince) > 1e3 * limit &&
        std::ranges::any_of(board.readAll(), isStuck) &&
        !board.flags().ending.exchange(true))
      options.giveUp(timeOut(false));
  }

  void show(const Report &report) const {
    Snapshot snapshot(run.ranks);
    snapshot.steps = run.steps;
    snapshot.merge(report);
    options.show(snapshot);
  }

  void serve(const std::stop_token &stop) {
    constexpr int64_t publishMilliseconds = 950;
    bool shows = options.show && board.host == 0;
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
      if (now - board.ownSlots()[0].heartbeat.exchange(now) >
          frozenMilliseconds)
        awakeSince = now;
      if (!isPublisher())
        continue;
      Report own = sample();
      if (now - publishedAt >= publishMilliseconds) {
        published = publisher->publish(own);
        publishedAt = now;
        if (options.giveUp)
          giveUpIfStalled(awakeSince);
      }
      published.merge(own);
      if (shows && !board.flags().ending)
        show(published);
    }
  }

  std::optional<Publisher> publisher;
  std::jthread thread;
};

Monitor::Monitor(MonitorOptions options, runtime::Communicator *peers,
                 int64_t ranks)
    : process(std::make_unique<Process>(std::move(options), peers, ranks)) {}

Monitor::~Monitor() = default;

void Monitor::observe(std::span<runtime::Rank *const> ranks) {
  for (size_t k = 0; k < ranks.size(); ++k)
    process->beacons.at(k).observe(*ranks[k], process->run.ranks);
}

void Monitor::announce(std::string_view what, bool awaitsPeers) {
  for (Beacon &beacon : process->beacons)
    beacon.announce(awaitsPeers ? Activity::Peers : Activity::Outside, what);
}

void Monitor::setPhase(Phase phase, int64_t stepsDone) {
  for (Beacon &beacon : process->beacons)
    beacon.onStepsDone(stepsDone);
  for (Slot &slot : process->board.ownSlots())
    slot.setPhase(phase);
}

void Monitor::finish() { process->finish(); }
void Monitor::finishAlone() { process->finishAlone(); }
void Monitor::fail(std::string_view reason) { process->fail(reason); }

void Monitor::rethrow() {
  try {
    throw;
  } catch (const TimeoutError &error) {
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

std::string Monitor::timeOut() {
  if (!process->board.flags().ending.exchange(true) || !process->options.giveUp)
    return process->timeOut(true);
  std::this_thread::sleep_for(Seconds(patienceSeconds));
  return "";
}

} // namespace dagplan::status
