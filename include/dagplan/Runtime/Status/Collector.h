#pragma once

#include "dagplan/Runtime/Status/RunFolder.h"

#include <map>

namespace dagplan::status {

/// Reads the tree of a run's files, again and again. It never goes back to an
/// older file than it has seen, and takes a damaged one for a missing one.
class Collector {
public:
  explicit Collector(RunFolder folder) : run(std::move(folder)) {}

  const RunFolder &folder() const { return run; }
  /// Of the whole run, at the time `now` of `wallSeconds`.
  Snapshot snapshot(double now);
  /// Merges the children of `host` into its next file.
  void mergeChildren(int64_t host, double now, HostFile &file);
  /// What was wrong with a file in the last snapshot, or "".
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
