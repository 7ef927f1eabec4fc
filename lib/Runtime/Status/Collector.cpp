// Walks the tree of host files, applies the notes of ranks that have ended, and
// marks the ranks of silent hosts.

#include "dagplan/Runtime/Status/Collector.h"

#include "NoteFile.h"
#include "dagplan/Support/Fail.h"

#include <cmath>

namespace dagplan::status {
namespace {

/// A host writes its file every second. If the file is older than this, the
/// reader merges the host's children itself.
constexpr double staleSeconds = 3;
/// A host on which a rank has ended counts as silent after this long.
constexpr double silenceAfterNoteSeconds = 5;

/// Returns whether the rank itself has said how it ended.
bool isFinalReport(const RankState &state) {
  return (isFinal(state.phase) && !state.silent) || !state.signal.empty();
}

/// Healthy ranks are always in some kernel or wait when a signal stops them, so
/// their location is shown only if they had been there for a while.
bool showsLocation(const RankSample &note) {
  constexpr int64_t heldUpMilliseconds = 500;
  if (note.signal != 0)
    return note.idleMilliseconds >= heldUpMilliseconds;
  return note.phase != Phase::Stopped;
}

/// A note that is not a rank's own final report is what another process saw of
/// the rank. It counts only if the host is silent, so that nothing newer can
/// come.
void applyNotes(Report &report, const std::vector<RankSample> &notes,
                uint64_t ranks, bool isSilent) {
  RankMap<RankState> published(ranks);
  published.merge(report.states);
  std::map<uint64_t, std::pair<RankState, Location>> newer;
  for (const RankSample &note : notes) {
    RankState state = note.toState();
    auto entry = newer.find(note.rank);
    const RankState &known =
        entry != newer.end() ? entry->second.first : *published.find(note.rank);
    bool diedFirst = known.silent && !known.reason.empty();
    bool isNewer = isSilent && state.step >= known.step && !diedFirst;
    if (!isFinalReport(known) && (isFinalReport(state) || isNewer))
      newer[note.rank] = {state, showsLocation(note) ? note.location.unpack()
                                                     : Location()};
  }
  Report patch;
  for (const auto &[rank, noted] : newer)
    patch.add({rank, rank + 1}, noted.first, noted.second);
  report.merge(patch);
}

void markSilent(Report &report, double seconds) {
  RankPatch<RankState> silent;
  for (const auto &[range, state] : report.states.spans())
    if (!isFinalReport(state))
      silent.add(range, {.phase = Phase::TimedOut,
                         .step = state.step,
                         .reason = state.reason,
                         .seconds = std::ceil(seconds),
                         .silent = true,
                         .doing = state.doing});
  report.states.merge(silent);
}

/// Ranks that wait in a program's own MPI calls name no peer, so no chain of
/// waits would lead to a host that has stopped writing its file.
void markProgramsFrozen(Report &report, uint64_t ranks) {
  RankMap<Location> locations(ranks);
  locations.merge(report.locations);
  RankPatch<Location> frozen;
  for (const auto &[range, state] : report.states.spans())
    for (uint64_t rank = range.start;
         !state.doing.empty() && !isFinalReport(state) && rank < range.end;
         ++rank)
      if (locations.find(rank)->activity == Activity::None)
        frozen.add({rank, rank + 1}, {Activity::Frozen, state.step});
  report.locations.merge(frozen);
}

} // namespace

void Collector::tryReading(const std::function<void()> &read) {
  try {
    read();
  } catch (const Error &error) {
    if (firstError.empty())
      firstError = error.what();
  }
}

int64_t Collector::visit(int64_t host, int64_t minCounter, double now,
                         Report &into) {
  // The lock is tested before the files are read. Otherwise a process could
  // write its last status and exit in between, and be taken for silent.
  bool writersAreGone = areWritersGone(run.notesPath(host));
  HostFile &file = newest[host];
  std::vector<RankSample> notes;
  tryReading([&] {
    if (std::optional<HostFile> found = run.read(host);
        found && found->counter > file.counter)
      file = std::move(*found);
  });
  tryReading([&] { notes = readNotes(run.notesPath(host), run.ranks); });
  if (file.counter > 0 && file.counter < minCounter)
    return minCounter;

  double age = std::max(now - file.time, 0.0);
  bool isGone =
      writersAreGone && !file.machine.empty() && file.machine == thisMachine();
  bool isSilent = file.counter > 0 &&
                  (isGone || age > (notes.empty() ? unresponsiveSeconds
                                                  : silenceAfterNoteSeconds));
  Report report = file.report;
  applyNotes(report, notes, run.ranks, isSilent);
  bool isSettled = file.counter > 0 &&
                   std::ranges::all_of(report.states.spans(), isFinalReport,
                                       &RankSpan<RankState>::value);
  if (isSilent)
    markSilent(report, age);
  if (!isSettled && (isGone || age > staleSeconds)) {
    Report below{.stalledSeconds = into.stalledSeconds};
    visitChildren(host, file.childCounters, now, below);
    if (below.stalledSeconds > 0 && age > staleSeconds)
      markProgramsFrozen(report, run.ranks);
    report.merge(below);
  }
  into.merge(report);
  return file.counter;
}

std::vector<int64_t> Collector::visitChildren(int64_t host,
                                              std::vector<int64_t> counters,
                                              double now, Report &into) {
  int64_t first = fanIn * host + 1;
  counters.resize(std::clamp<int64_t>(run.hosts - first, 0, fanIn));
  for (int64_t k = 0; k < std::ssize(counters); ++k)
    counters[k] = visit(first + k, counters[k], now, into);
  return counters;
}

void Collector::mergeChildren(int64_t host, double now, HostFile &file) {
  file.childCounters = visitChildren(host, {}, now, file.report);
}

Snapshot Collector::snapshot(double now) {
  firstError.clear();
  Report report;
  Snapshot snapshot(run.ranks);
  if (visit(0, 0, now, report) > 0)
    snapshot.ageSeconds = std::max(now - newest[0].time, 0.0);
  else if (firstError.empty())
    firstError = concat(run.hostPath(0).string(),
                        ": it is missing, or from another run");
  snapshot.run = run.id;
  snapshot.steps = run.steps;
  snapshot.merge(report);
  snapshot.resolveSignals();
  return snapshot;
}

} // namespace dagplan::status
