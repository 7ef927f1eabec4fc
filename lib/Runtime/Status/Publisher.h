#pragma once

#include "Lifeline.h"
#include "Signals.h"
#include "dagplan/Runtime/Status/Collector.h"

#include <mutex>

namespace dagplan::status {

/// One process's use of the status directory, if the run has one. A fault costs
/// one warning.
class Publisher {
public:
  /// With `peers`, all processes call this together.
  Publisher(const RunFolder &run, const HostBoard &board,
            runtime::Communicator *peers);

  /// Replaces the host's file, and returns what it says.
  Report publish(const Report &own);
  /// All ranks of the run are known to be as in `report`.
  void publishAlone(const Report &report);
  void note(const Reading &reading) const;
  /// What the files say, with `own` on top.
  Snapshot view(const Report &own);

private:
  void open();
  void write(HostFile &file);
  void warnOnFault(const std::function<void()> &action) const;

  RunFolder run;
  const HostBoard &board;
  std::optional<NoteFile> notes;
  std::optional<SignalNotes> signals;
  Lifeline lifeline;
  /// The monitor's thread and the stepping thread both publish.
  std::mutex mutex;
  Collector collector;
};

} // namespace dagplan::status
