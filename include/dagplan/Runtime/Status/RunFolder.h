// Declares the files that a run keeps in its status directory. A failure to
// read or write one is an Error.

#pragma once

#include "dagplan/Runtime/Status/Snapshot.h"

#include <filesystem>

namespace dagplan::status {

/// The hosts form a tree, in which host h merges the files of the hosts from 64
/// h + 1 to 64 h + 64.
constexpr int64_t fanIn = 64;

/// A host publishes the status of its own ranks and of those of all hosts below
/// it.
struct HostFile {
  int64_t counter = 0;
  /// The file was written at this time of `wallSeconds`.
  double time = 0;
  /// A reader on this machine can tell from the lock on the note file whether
  /// the writers are alive. It is empty if that file cannot be locked.
  std::string machine;
  /// These are the counters of the children's files that were merged.
  std::vector<int64_t> childCounters;
  Report report;
};

/// A run's files have a folder of their own in the status directory, so that no
/// other run, past or present, can touch them.
struct RunFolder {
  std::filesystem::path directory;
  std::string id;
  int64_t ranks = 0, hosts = 0, steps = 0;

  static std::string newId();
  /// Returns the run that last claimed the directory, if any.
  static std::optional<RunFolder>
  current(const std::filesystem::path &directory);
  /// Removes the files of the current run, and nothing else.
  static void clear(const std::filesystem::path &directory);
  void claim() const;

  std::filesystem::path path() const { return directory / ("run-" + id); }
  std::filesystem::path hostPath(int64_t host) const;
  std::filesystem::path notesPath(int64_t host) const;

  /// Replaces the file atomically. Processes that may write it at the same time
  /// must pass different values of `writer`.
  void write(int64_t host, const HostFile &file, int64_t writer) const;
  /// Returns nothing if the file is missing or is from another run.
  std::optional<HostFile> read(int64_t host) const;
};

/// Returns the seconds since 1970.
double wallSeconds();
/// Returns an id that differs between machines, and between the boots of one.
const std::string &thisMachine();

} // namespace dagplan::status
