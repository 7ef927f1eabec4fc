// Writes what a program says of itself, and the actions of the plans that it
// calls, into its rank's record.

#include "dagplan/Runtime/Status/ProgramMonitor.h"

#include "ProgressRecorder.h"
#include "dagplan/Support/Fail.h"

#include <utility>

namespace dagplan::status {
namespace {

/// Counts the forks of which this process is the child. A child shares its
/// parent's record, but has none of the monitor's threads.
int countForks() {
  static int forks = 0;
  [[maybe_unused]] static int registered =
      pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks;
}

} // namespace

void ProgramMonitor::ifActive(auto action) {
  if (countForks() != forksAtStart)
    return;
  std::scoped_lock lock(mutex);
  if (monitor->isActive())
    action();
}

/// Records the actions of one job under the program's step.
class ProgramMonitor::CallRecorder final : public runtime::RankObserver {
public:
  CallRecorder(std::shared_ptr<ProgramMonitor> owner,
               std::vector<PackedLocation> actions)
      : owner(std::move(owner)), actions(std::move(actions)) {}

  void onAction(int64_t step, size_t action) override {
    // An action that must wait is tried repeatedly, which is not progress.
    if (std::pair next(step, action); std::exchange(last, next) != next)
      moveTo(actions[action], /*isProgress=*/true);
  }
  void onDeviceWait() override {
    moveTo({.activity = Activity::Device}, /*isProgress=*/false);
  }
  void onStepsDone(int64_t /*steps*/) override {}
  /// The program may catch the error and go on, so it reports its own failure.
  void onFailure(std::string_view /*reason*/) override { last = {-1, 0}; }
  void onCheckpoint(std::string_view phase, bool awaitsPeers) override {
    owner->reportCheckpoint(phase, awaitsPeers);
  }

private:
  void moveTo(const PackedLocation &location, bool isProgress) {
    owner->ifActive([&] {
      owner->monitor->record().moveTo(location, owner->step, isProgress);
    });
  }

  std::shared_ptr<ProgramMonitor> owner;
  std::vector<PackedLocation> actions;
  std::pair<int64_t, size_t> last{-1, 0};
};

ProgramMonitor::ProgramMonitor(MonitorOptions options,
                               runtime::Communicator *communicator)
    : ownRank(communicator ? communicator->rank() : 0),
      worldSize(communicator ? communicator->size() : 1),
      forksAtStart(countForks()) {
  options.followsProgram = true;
  monitor->start(std::move(options), communicator, worldSize);
  report("before its first report", "", /*isProgress=*/true);
}

ProgramMonitor::~ProgramMonitor() {
  if (countForks() != forksAtStart)
    std::ignore = monitor.release();
}

std::unique_ptr<runtime::RankObserver>
ProgramMonitor::follow(const runtime::Rank &rank,
                       std::span<const int64_t> ranks) {
  auto offsetOfPeer = [&](int64_t peer) {
    int64_t number = ranks.empty() ? peer : ranks[peer];
    if (number < 0 || number >= worldSize)
      dagplan::fail("the job's rank ", peer, " is not among the ", worldSize,
                    " ranks of the monitor");
    return offsetToPeer(ownRank, number, worldSize);
  };
  return std::make_unique<CallRecorder>(shared_from_this(),
                                        locationsOfActions(rank, offsetOfPeer));
}

void ProgramMonitor::report(std::string_view doing, std::string_view wait,
                            bool isProgress) {
  PackedLocation location{.activity = wait.empty() ? Activity::Outside
                                                   : Activity::Peers};
  location.what.assign(wait);
  ifActive([&] {
    monitor->record().setDoing(doing);
    monitor->record().moveTo(location, step, isProgress);
  });
}

void ProgramMonitor::reportCheckpoint(std::string_view phase,
                                      bool awaitsPeers) {
  ifActive([&] {
    monitor->record().moveTo(locationOfCheckpoint(phase, awaitsPeers), step,
                             /*isProgress=*/true);
  });
}

void ProgramMonitor::setStep(int64_t stepsDone) {
  ifActive([&] {
    RankRecord &record = monitor->record();
    step = stepsDone;
    record.moveTo(record.read(ownRank).location, step);
    record.setPhase(Phase::Running);
  });
}

void ProgramMonitor::finish() {
  ifActive([&] {
    monitor->record().setDoing("");
    monitor->finish();
  });
}

void ProgramMonitor::fail(std::string_view reason) {
  ifActive([&] { monitor->fail(reason); });
}

std::string ProgramMonitor::timeOut() {
  std::string report;
  ifActive([&] { report = monitor->timeOut(); });
  return report;
}

} // namespace dagplan::status
