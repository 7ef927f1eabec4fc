#pragma once

#include "HostTable.h"
#include "NoteFile.h"

#include <thread>

namespace dagplan::status {

/// Notes which impl of a host dies first, for launchers that kill the rest
/// at once and leave them no word either. Each impl holds a robust mutex and
/// waits for that of the next. The kernel hands it on before it closes the dead
/// impl's files, which is how the launcher finds out.
class DeathDetector {
public:
  /// The calling thread must also be the one that destroys this.
  explicit DeathDetector(const HostTable &table);
  DeathDetector(const DeathDetector &) = delete;
  DeathDetector &operator=(const DeathDetector &) = delete;
  ~DeathDetector();

  /// Once all processes of the host have a deathDetector.
  void watchNext(const NoteFile &notes);

private:
  void noteDeath(size_t dead, const NoteFile &notes) const;

  const HostTable &table;
  std::jthread watcher;
};

} // namespace dagplan::status
