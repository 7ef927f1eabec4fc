// Declares the reader that merges the status files of a run's hosts into one
// snapshot.

#pragma once

#include "dagplan/Runtime/Status/RunFolder.h"

#include <map>

namespace dagplan::status {

/// A collector can be asked repeatedly. It never goes back to an older file
/// than it has seen, and treats a damaged file as a missing one.
class Collector {
public:
  explicit Collector(RunFolder folder) : run(std::move(folder)) {}

  const RunFolder &folder() const { return run; }
  /// Returns the status of all ranks. `now` is a time from `wallSeconds`.
  Snapshot snapshot(double now);
  /// Merges the files of the hosts below `host` into `file`.
  void mergeChildren(int64_t host, double now, HostFile &file);
  /// Returns the first error in reading a file for the last snapshot, or "".
  const std::string &error() const { return firstError; }

private:
  /// Returns the counter of the host's file, or 0.
  int64_t visit(int64_t host, int64_t minCounter, double now, Report &into);
  std::vector<int64_t> visitChildren(int64_t host,
                                     std::vector<int64_t> minCounters,
                                     double now, Report &into);
  void tryReading(const std::function<void()> &read);

  RunFolder run;
  std::map<int64_t, HostFile> newest;
  std::string firstError;
};

} // namespace dagplan::status
