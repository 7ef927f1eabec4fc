// Reads a status directory, waits for the run if asked to, and prints what it
// finds.

#include "StatusCommand.h"

#include "ProgressBar.h"
#include "dagplan/Runtime/Status/Collector.h"
#include "dagplan/Runtime/Status/Diagnosis.h"
#include "dagplan/Runtime/Status/Wait.h"
#include "dagplan/Support/Fail.h"

#include <iostream>
#include <thread>
#include <utility>

using namespace dagplan::status;

namespace dagplan {
namespace {

/// Follows whichever run has claimed the directory last.
class DirectorySource final : public SnapshotSource {
public:
  explicit DirectorySource(std::string directory)
      : directory(std::move(directory)) {}

  std::optional<Snapshot> latest() override {
    // A run that starts removes the files of the one before, perhaps while they
    // are being read. So a snapshot counts only if its run is still the current
    // one afterwards.
    std::optional<Snapshot> snapshot;
    while (std::optional<RunFolder> run = RunFolder::current(directory)) {
      if (snapshot && snapshot->run == run->id) {
        closed = snapshot->hasEnded();
        error = collector->error();
        return last = snapshot;
      }
      if (!collector || collector->folder().id != run->id)
        collector.emplace(*run);
      snapshot = collector->snapshot(wallSeconds());
    }
    return std::nullopt;
  }

  bool isClosed() const override { return closed; }

  double pause() override {
    if (last)
      progress.show(*last);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return secondsSince(std::exchange(pausedAt, Clock::now()));
  }

  ProgressBar progress{false};
  std::string error;

private:
  std::string directory;
  std::optional<Collector> collector;
  std::optional<Snapshot> last;
  bool closed = false;
  Clock::time_point pausedAt = Clock::now();
};

WaitOutcome observe(const StatusOptions &options, DirectorySource &source) {
  if (!options.wait.empty())
    return waitFor(options.wait == "started" ? Goal::Started : Goal::Finished,
                   source, 0, options.idleSeconds);
  std::optional<Snapshot> snapshot = source.latest();
  if (!snapshot)
    fail(options.directory, ": no run has written its status there");
  return {snapshot->count(isFailure) > 0 ? WaitResult::Failure
                                         : WaitResult::Success,
          *snapshot};
}

std::string_view nameOf(WaitResult result) {
  if (result == WaitResult::Incomplete)
    return "incomplete";
  return result == WaitResult::Success ? "success" : "failure";
}

} // namespace

void showStatus(const StatusOptions &options) {
  DirectorySource source(options.directory);
  auto [result, snapshot] = observe(options, source);
  source.progress.close();
  if (result == WaitResult::Incomplete)
    markAbsentAsTimedOut(snapshot, options.idleSeconds);
  if (options.json)
    std::cout << printJson(snapshot,
                           options.wait.empty() ? "" : nameOf(result));
  else if (!snapshot.run.empty())
    std::cout << describe(snapshot);
  std::cout.flush();

  if (!source.error.empty())
    fail(source.error);
  if (result == WaitResult::Incomplete)
    throw TimeoutError(concat("timed out: ", options.directory,
                              snapshot.run.empty()
                                  ? ": no run has begun in "
                                  : ": nothing has changed for ",
                              toJson(options.idleSeconds), " s"));
  if (result == WaitResult::Failure)
    fail(snapshot.count(isFailure) > 0
             ? "the run has failed"
             : "the run is past its start: it is ending");
}

} // namespace dagplan
