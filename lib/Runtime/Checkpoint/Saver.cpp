#include "Saver.h"

#include "dagplan/Support/Fail.h"

#include <array>
#include <numeric>
#include <random>
#include <sstream>

namespace dagplan::checkpoint {
namespace {

constexpr std::string_view succeeded = "+", failed = "-";

std::string attempt(const std::function<std::string()> &action) {
  try {
    return concat(succeeded, action());
  } catch (const std::exception &error) {
    return concat(failed, error.what());
  }
}

} // namespace

Saver::Saver(const Peers &peers, std::span<const Member> members,
             Folder *folder, const Options &options, Manifest manifest,
             int64_t firstStep, Summary &summary)
    : peers(peers), members(members), folder(folder), options(options),
      manifest(std::move(manifest)), summary(summary),
      run(peers.broadcast(std::to_string(std::random_device()()))) {
  std::vector<int64_t> wanted;
  for (const Member &member : members)
    wanted.push_back(
        Snapshot::bytesFor(member.layout, firstStep, options.steps));
  // The system would grant more than it has, and then kill the run.
  int64_t room = peers.memoryLeftFor(std::reduce(wanted.begin(), wanted.end()));
  for (int64_t bytes : wanted) {
    int64_t taken =
        snapshots.emplace_back(bytes <= room ? bytes : 0).capacity();
    room -= taken;
    summary.snapshotBytes = std::max(summary.snapshotBytes, taken);
  }
}

std::string Saver::write(const Member &member, const char *snapshot,
                         Index index) const {
  return attempt([&] {
    FileRecord record = writeRank(
        partialFolder(options.folder, run, manifest.step), manifest.step,
        *member.rank, member.layout.states, snapshot, std::move(index));
    return concat(record.bytes, " ", record.xxh3);
  });
}

/// The outcome of a save that succeeds holds any fault in pruning.
std::string Saver::commit(std::span<const std::string> all) {
  std::filesystem::path partial =
      partialFolder(options.folder, run, manifest.step);
  std::string result = attempt([&] {
    Manifest complete = manifest;
    for (const std::string &each : all) {
      if (each.starts_with(failed))
        fail("rank ", complete.indexes.size(), ": ", each.substr(1));
      FileRecord &index = complete.indexes.emplace_back();
      std::istringstream(each.substr(1)) >> index.bytes >> index.xxh3;
    }
    folder->commit(partial, complete);
    return "";
  });
  std::error_code ignored;
  remove_all(partial, ignored);
  if (result.starts_with(failed))
    return result;
  return result + attempt([&] {
                    folder->prune(manifest.step, options.keep, run);
                    return "";
                  }).substr(1);
}

void Saver::launch(std::function<void()> work) {
  if (inBackground)
    task = std::async(std::launch::async, std::move(work));
  else
    work();
}

void Saver::begin(int64_t step, std::span<const GuardedInputs> inputs) {
  struct Deferred {
    size_t member;
    const char *snapshot;
    Index index;
  };
  finish();
  manifest.step = step;
  results.assign(members.size(), "");
  std::vector<Deferred> deferred;
  for (size_t k = 0; k < members.size(); ++k) {
    Index index{
        members[k].number(), {}, inputs[k].records(), inputs[k].firstValues};
    peers.enter(snapshots[k].capacity() > 0 ? "snapshot" : "write");
    if (const char *snapshot =
            snapshots[k].take(*members[k].rank, members[k].layout.states, step))
      deferred.push_back({k, snapshot, std::move(index)});
    else
      results[k] = write(members[k], nullptr, std::move(index));
  }
  inBackground = !deferred.empty();
  summary.backgroundSaves += inBackground;
  // A process that is alone has nobody to wait for before it commits.
  phase = peers.isAlone() ? Phase::Committing : Phase::Writing;
  peers.enter("commit");
  launch([this, deferred = std::move(deferred)] {
    for (const auto &[k, snapshot, index] : deferred)
      results[k] = write(members[k], snapshot, index);
    if (peers.isAlone())
      outcome = commit(results);
  });
  poll();
}

void Saver::advance() {
  peers.enter(phase == Phase::Writing ? "write" : "commit");
  if (task.valid())
    task.get();
  if (phase == Phase::Writing) {
    std::vector<std::string> all = peers.gather(std::move(results));
    phase = Phase::Committing;
    peers.enter("commit");
    if (peers.isFirst())
      launch([this, all = std::move(all)] { outcome = commit(all); });
    return;
  }
  outcome = peers.broadcast(outcome);
  phase = Phase::Idle;
  fault.reset();
  if (outcome.starts_with(failed)) {
    fault = concat("the checkpoint of step ", manifest.step,
                   " was not saved: ", outcome.substr(1));
    ++summary.failedSaves;
    options.tell("warning: " + *fault);
    return;
  }
  ++summary.saves;
  summary.lastSaved = manifest.step;
  if (outcome != succeeded)
    options.tell("warning: an old checkpoint was not removed: " +
                 outcome.substr(1));
}

void Saver::poll() {
  while (phase != Phase::Idle) {
    std::array<uint64_t, 1> busy{task.valid() &&
                                 task.wait_for(std::chrono::seconds(0)) !=
                                     std::future_status::ready};
    peers.sum(busy);
    if (busy[0] > 0)
      break;
    advance();
  }
  peers.enter("");
}

void Saver::finish() {
  while (phase != Phase::Idle)
    advance();
  peers.enter("");
}

} // namespace dagplan::checkpoint
