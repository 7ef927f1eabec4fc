// Sets up a run's status directory, and replaces a host's file in it.

#include "Publisher.h"

#include "dagplan/Support/Fail.h"

#include <cstdio>

namespace fs = std::filesystem;

namespace dagplan::status {

Publisher::Publisher(const RunFolder &run, const HostTable &table,
                     runtime::Communicator *communicator)
    : run(run), table(table), deathDetector(table), collector(run) {
  if (run.directory.empty())
    return;
  // Rank 0 goes first, so that a bad directory is one warning for all hosts.
  bool isFirst = table.ownRank() == 0;
  if (isFirst)
    warnOnError([&] { open(); });
  bool isUsable = runtime::ProcessGroup(communicator).any(notes.has_value());
  if (!isFirst && isUsable)
    warnOnError([&] { open(); });
  if (notes)
    deathDetector.watchNext(*notes);
}

void Publisher::open() {
  std::error_code error;
  fs::create_directories(run.path(), error);
  if (error)
    fail(run.directory.string(), ": cannot write in it: ", error.message());
  signals.emplace(table, notes.emplace(run.notesPath(table.host)));
  if (table.ownRank() != 0)
    return;
  RunFolder::clear(run.directory);
  publishUnmerged({});
  run.claim();
}

void Publisher::warnOnError(const std::function<void()> &action) const {
  try {
    action();
  } catch (const std::runtime_error &error) {
    if (!table.flags().hasWarned.exchange(true))
      std::fprintf(stderr, "warning: the run goes on without its status: %s\n",
                   error.what());
  }
}

void Publisher::write(HostFile &file) {
  if (table.host == 0) {
    Report whole;
    whole.add({0, static_cast<uint64_t>(run.ranks)}, {});
    whole.merge(file.report);
    file.report = std::move(whole);
  }
  if (!notes)
    return;
  file.counter = ++table.flags().counter;
  file.time = wallSeconds();
  file.machine = notes->isLocked() ? thisMachine() : "";
  warnOnError([&] { run.write(table.host, file, table.ownRank()); });
}

Report Publisher::publish(const Report &own) {
  std::scoped_lock lock(mutex);
  HostFile file{.report = own};
  if (notes)
    collector.mergeChildren(table.host, wallSeconds(), file);
  write(file);
  return file.report;
}

void Publisher::publishUnmerged(const Report &report) {
  std::scoped_lock lock(mutex);
  HostFile file{.report = report};
  write(file);
}

void Publisher::note(const RankSample &sample) const {
  if (notes)
    notes->append(sample);
}

Snapshot Publisher::view(const Report &own) {
  std::scoped_lock lock(mutex);
  Snapshot snapshot =
      notes ? collector.snapshot(wallSeconds()) : Snapshot(run.ranks);
  snapshot.merge(own);
  return snapshot;
}

} // namespace dagplan::status
