#pragma once

#include "DeathDetector.h"
#include "SignalNotes.h"
#include "dagplan/Runtime/Status/Collector.h"

#include <mutex>

namespace dagplan::status {

/// One impl's use of the status directory, if the run has one. A error costs
/// one warning.
class Publisher {
public:
  /// With `communicator`, all processes call this together.
  Publisher(const RunFolder &run, const HostTable &table,
            runtime::Communicator *communicator);

  /// Replaces the host's file, and returns what it says.
  Report publish(const Report &own);
  /// All ranks of the run are known to be as in `report`.
  void publishUnmerged(const Report &report);
  void note(const RankSample &sample) const;
  /// What the files say, with `own` on top.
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
