#include "Publisher.h"

#include "dagplan/Support/Fail.h"

#include <cstdio>

namespace fs = std::filesystem;

namespace dagplan::status {

Publisher::Publisher(const RunFolder &run, const HostBoard &board,
                     runtime::Communicator *peers)
    : run(run), board(board), lifeline(board), collector(run) {
  if (run.directory.empty())
    return;
  // Rank 0 goes first, so that a bad directory is one warning for all hosts.
  bool isFirst = board.members[board.firstOwn] == 0;
  if (isFirst)
    warnOnFault([&] { open(); });
  std::array<uint64_t, 1> usable{notes.has_value()};
  if (peers)
    peers->sum(usable);
  if (!isFirst && usable[0] > 0)
    warnOnFault([&] { open(); });
  if (notes)
    lifeline.watchNext(*notes);
}

void Publisher::open() {
  std::error_code error;
  fs::create_directories(run.path(), error);
  if (error)
    fail(run.directory.string(), ": cannot write in it: ", error.message());
  signals.emplace(board, notes.emplace(run.notesPath(board.host)));
  if (board.members[board.firstOwn] != 0)
    return;
  RunFolder::clear(run.directory);
  publishAlone({});
  run.claim();
}

void Publisher::warnOnFault(const std::function<void()> &action) const {
  try {
    action();
  } catch (const std::runtime_error &error) {
    if (!board.flags().warned.exchange(true))
      std::fprintf(stderr, "warning: the run goes on without its status: %s\n",
                   error.what());
  }
}

void Publisher::write(HostFile &file) {
  if (board.host == 0) {
    Report whole;
    whole.add({0, static_cast<uint64_t>(run.ranks)}, {});
    whole.merge(file.report);
    file.report = std::move(whole);
  }
  if (!notes)
    return;
  file.counter = ++board.flags().counter;
  file.time = wallSeconds();
  file.machine = notes->isLocked() ? thisMachine() : "";
  warnOnFault(
      [&] { run.write(board.host, file, board.members[board.firstOwn]); });
}

Report Publisher::publish(const Report &own) {
  std::scoped_lock lock(mutex);
  HostFile file{.report = own};
  if (notes)
    collector.mergeChildren(board.host, wallSeconds(), file);
  write(file);
  return file.report;
}

void Publisher::publishAlone(const Report &report) {
  std::scoped_lock lock(mutex);
  HostFile file{.report = report};
  write(file);
}

void Publisher::note(const Reading &reading) const {
  if (notes)
    notes->append(reading);
}

Snapshot Publisher::view(const Report &own) {
  std::scoped_lock lock(mutex);
  Snapshot snapshot =
      notes ? collector.snapshot(wallSeconds()) : Snapshot(run.ranks);
  snapshot.merge(own);
  return snapshot;
}

} // namespace dagplan::status
