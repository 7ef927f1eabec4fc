// Declares the thread that notes which process of a host dies first. Some
// launchers kill the others at once, so that they cannot leave notes
// themselves.

#pragma once

#include "HostTable.h"
#include "NoteFile.h"

#include <thread>

namespace dagplan::status {

/// Each process holds a robust mutex and waits for that of the next process.
/// The kernel releases a dead process's mutex before it closes its files, which
/// is how the launcher finds out, so the waiter has a head start.
class DeathDetector {
public:
  explicit DeathDetector(const HostTable &table);

  /// All processes of the host must have constructed their detector by now.
  void watchNext(const NoteFile &notes);

private:
  void noteDeath(size_t dead, const NoteFile &notes) const;

  const HostTable &table;
  /// A mutex belongs to a thread, and the caller's may end before the process.
  std::jthread holder;
  std::jthread watcher;
};

} // namespace dagplan::status
