// Declares the writer of one process's files in the status directory.

#pragma once

#include "DeathDetector.h"
#include "SignalNotes.h"
#include "dagplan/Runtime/Status/Collector.h"

#include <mutex>

namespace dagplan::status {

/// It writes nothing if the run has no status directory. An error costs one
/// warning on each host, and the run goes on.
class Publisher {
public:
  /// This constructor is collective.
  Publisher(const RunFolder &run, const HostTable &table,
            runtime::Communicator *communicator);

  /// Replaces the host's file, and returns what it says.
  Report publish(const Report &own);
  /// Replaces the host's file without merging the files of the hosts below it.
  void publishUnmerged(const Report &report);
  void note(const RankSample &sample) const;
  /// Returns the status in the files, with `own` taking precedence.
  Snapshot view(const Report &own);

private:
  void open();
  void write(HostFile &file);
  void warnOnError(const std::function<void()> &action) const;

  RunFolder run;
  const HostTable &table;
  std::optional<NoteFile> notes;
  std::optional<SignalNotes> signals;
  DeathDetector deathDetector;
  /// The monitor's thread and the stepping thread both publish.
  std::mutex mutex;
  Collector collector;
};

} // namespace dagplan::status
