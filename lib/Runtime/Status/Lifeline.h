#pragma once

#include "HostBoard.h"
#include "Notices.h"

#include <thread>

namespace dagplan::status {

/// Notes which process of a host dies first, for launchers that kill the rest
/// at once and leave them no word either. Each process holds a robust mutex and
/// waits for that of the next. The kernel hands it on before it closes the dead
/// process's files, which is how the launcher finds out.
class Lifeline {
public:
  /// The calling thread must also be the one that destroys this.
  explicit Lifeline(const HostBoard &board);
  Lifeline(const Lifeline &) = delete;
  Lifeline &operator=(const Lifeline &) = delete;
  ~Lifeline();

  /// Once all processes of the host have a lifeline.
  void watchNext(const NoteFile &notes);

private:
  void noteDeath(size_t dead, const NoteFile &notes) const;

  const HostBoard &board;
  std::jthread watcher;
};

} // namespace dagplan::status
