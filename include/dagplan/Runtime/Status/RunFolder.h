#pragma once

#include "dagplan/Runtime/Status/Snapshot.h"

#include <filesystem>

/// The files of a status directory. Each error is an Error.
namespace dagplan::status {

/// Host h merges the files of the hosts from 64 h + 1 to 64 h + 64.
constexpr int64_t fanIn = 64;

/// What one host publishes: its own ranks and those of all hosts below it.
struct HostFile {
  int64_t counter = 0;
  /// By `wallSeconds`.
  double time = 0;
  /// Where a reader can tell from the notes' lock whether the writers live.
  std::string machine;
  /// Of the children's files that were merged.
  std::vector<int64_t> childCounters;
  Report report;
};

/// One run's files. They have a folder of their own in the directory, so that
/// no other run, past or present, can touch them.
struct RunFolder {
  std::filesystem::path directory;
  std::string id;
  int64_t ranks = 0, hosts = 0, steps = 0;

  static std::string newId();
  /// The run that last claimed the directory, if any.
  static std::optional<RunFolder>
  current(const std::filesystem::path &directory);
  /// Removes that run's files, and nothing else.
  static void clear(const std::filesystem::path &directory);
  void claim() const;

  std::filesystem::path path() const { return directory / ("run-" + id); }
  std::filesystem::path hostPath(int64_t host) const;
  std::filesystem::path notesPath(int64_t host) const;

  /// Replaces the file in one move. No two who may write it at once have the
  /// same `writer`.
  void write(int64_t host, const HostFile &file, int64_t writer) const;
  /// Nothing if it is missing or from another run.
  std::optional<HostFile> read(int64_t host) const;
};

/// Since 1970.
double wallSeconds();
/// Differs between machines, and between the boots of one.
const std::string &thisMachine();

} // namespace dagplan::status
