// Writes each rank's files, collects the results in the root, and commits
// there.

#include "Saver.h"

#include "Catalog.h"
#include "GlobalRows.h"
#include "dagplan/Support/Fail.h"

#include <numeric>
#include <random>
#include <sstream>

namespace dagplan::checkpoint {
namespace {

constexpr std::string_view succeeded = "+", failed = "-";

/// A rank tells the root this about the files that it has written.
struct Written {
  struct Copy {
    std::string state, xxh3;
  };
  FileRecord index;
  /// These states are declared the same on all ranks.
  std::vector<Copy> copies;
};

void mapFields(auto &field, Is<Written::Copy> auto &copy) {
  field("state", copy.state);
  field("xxh3", copy.xxh3);
}

void mapFields(auto &field, Is<Written> auto &written) {
  field("bytes", written.index.bytes);
  field("xxh3", written.index.xxh3);
  field("copies", written.copies);
}

/// Returns the record of each rank's index, or throws if a rank has failed. If
/// the copies of a state differ, it says so in `difference`. The checkpoint is
/// kept then, because its own partition can still resume it.
std::vector<FileRecord> collectIndexes(std::span<const std::string> results,
                                       std::string &difference) {
  std::vector<FileRecord> indexes;
  std::map<std::string, std::pair<int64_t, std::string>> firstCopies;
  for (std::string_view result : results) {
    int64_t rank = std::ssize(indexes);
    if (result.starts_with(failed))
      fail("rank ", rank, ": ", result.substr(1));
    auto written = JsonField::parse(result.substr(1), "").as<Written>();
    indexes.push_back(written.index);
    for (const auto &[state, xxh3] : written.copies)
      if (const auto &[firstRank, firstXxh3] =
              firstCopies.try_emplace(state, rank, xxh3).first->second;
          xxh3 != firstXxh3 && difference.empty())
        difference = describeDifferentValues({false, state}, firstRank, rank);
  }
  return indexes;
}

std::string captureOutcome(const std::function<std::string()> &action) {
  try {
    return concat(succeeded, action());
  } catch (const std::exception &error) {
    return concat(failed, error.what());
  }
}

} // namespace

Saver::Saver(const ObservedProcesses &processes,
             std::span<const LocalRank> ranks, CheckpointFolder *folder,
             const Options &options, Manifest manifest, int64_t firstStep,
             Summary &summary)
    : processes(processes), ranks(ranks), folder(folder), options(options),
      manifest(std::move(manifest)), summary(summary),
      runId(processes.broadcast(std::to_string(std::random_device()()))) {
  std::vector<int64_t> wanted;
  for (const LocalRank &local : ranks)
    wanted.push_back(
        Snapshot::bytesFor(local.layout, firstStep, options.steps));
  // The system would grant more memory than it has, and then kill the run.
  int64_t room =
      processes.memoryLeftFor(std::reduce(wanted.begin(), wanted.end()));
  for (int64_t bytes : wanted) {
    int64_t taken =
        snapshots.emplace_back(bytes <= room ? bytes : 0).capacity();
    room -= taken;
    summary.snapshotBytes = std::max(summary.snapshotBytes, taken);
  }
}

std::string Saver::write(const LocalRank &local, const char *snapshot,
                         Index index) const {
  return captureOutcome([&] {
    Written written{
        writeRank(partialFolder(options.folder, runId, manifest.step),
                  manifest.step, local, snapshot, index)};
    for (const auto &[state, file] : index.states)
      if (isSameOnAllRanks(state))
        written.copies.push_back({state.name, file.xxh3});
    return toJson(written);
  });
}

/// After the mark for success come the warnings, each of which ends in a null
/// character.
std::string Saver::commit(std::span<const std::string> all) {
  assert(folder && "only the root commits");
  std::filesystem::path partial =
      partialFolder(options.folder, runId, manifest.step);
  std::string difference;
  std::string result = captureOutcome([&] {
    Manifest complete = manifest;
    complete.indexes = collectIndexes(all, difference);
    folder->commit(partial, complete);
    return "";
  });
  std::error_code ignored;
  remove_all(partial, ignored);
  if (result.starts_with(failed))
    return result;
  if (!difference.empty())
    result += concat("the checkpoint of step ", manifest.step,
                     " fits only this partition: ", difference) +
              '\0';
  std::string pruned = captureOutcome([&] {
    folder->prune(manifest.step, options.keep, runId);
    return "";
  });
  if (pruned.starts_with(failed))
    result += "an old checkpoint was not removed: " + pruned.substr(1) + '\0';
  return result;
}

void Saver::launch(std::function<void()> work) {
  if (inBackground)
    task = std::async(std::launch::async, std::move(work));
  else
    work();
}

void Saver::begin(int64_t step, std::span<const GuardedInputs> inputs) {
  struct Deferred {
    size_t local;
    const char *snapshot;
    Index index;
  };
  assert(inputs.size() == ranks.size() && "each local rank has its inputs");
  finish();
  manifest.step = step;
  results.assign(ranks.size(), "");
  std::vector<Deferred> deferred;
  for (size_t k = 0; k < ranks.size(); ++k) {
    Index index{
        ranks[k].number, {}, inputs[k].records(), inputs[k].firstValues};
    processes.enterPhase(snapshots[k].capacity() > 0 ? "snapshot" : "write");
    if (const char *snapshot =
            snapshots[k].take(*ranks[k].arrays, ranks[k].layout.states, step))
      deferred.push_back({k, snapshot, std::move(index)});
    else
      results[k] = write(ranks[k], nullptr, std::move(index));
  }
  inBackground = !deferred.empty();
  summary.backgroundSaves += inBackground;
  // A process that is alone has nobody to wait for before it commits.
  phase = processes.isAlone() ? Phase::Committing : Phase::Writing;
  processes.enterPhase("commit");
  launch([this, deferred = std::move(deferred)] {
    for (const auto &[k, snapshot, index] : deferred)
      results[k] = write(ranks[k], snapshot, index);
    if (processes.isAlone())
      outcome = commit(results);
  });
  poll();
}

void Saver::advance() {
  assert(!isIdle() && "no save is under way");
  processes.enterPhase(phase == Phase::Writing ? "write" : "commit");
  if (task.valid())
    task.get();
  if (phase == Phase::Writing) {
    std::vector<std::string> all = processes.gather(std::move(results));
    phase = Phase::Committing;
    processes.enterPhase("commit");
    if (processes.isRoot())
      launch([this, all = std::move(all)] { outcome = commit(all); });
    return;
  }
  outcome = processes.broadcast(outcome);
  phase = Phase::Idle;
  failure.reset();
  if (outcome.starts_with(failed)) {
    failure = concat("the checkpoint of step ", manifest.step,
                     " was not saved: ", outcome.substr(1));
    ++summary.failedSaves;
    options.log("warning: " + *failure);
    return;
  }
  ++summary.saves;
  summary.lastSaved = manifest.step;
  std::istringstream warnings(outcome.substr(1));
  for (std::string warning; std::getline(warnings, warning, '\0');)
    options.log("warning: " + warning);
}

void Saver::poll() {
  while (phase != Phase::Idle) {
    bool isBusy = task.valid() && task.wait_for(std::chrono::seconds(0)) !=
                                      std::future_status::ready;
    if (processes.any(isBusy))
      break;
    advance();
  }
  processes.enterPhase("");
}

void Saver::finish() {
  while (phase != Phase::Idle)
    advance();
  processes.enterPhase("");
}

} // namespace dagplan::checkpoint
