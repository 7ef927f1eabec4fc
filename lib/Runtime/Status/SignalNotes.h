#pragma once

#include "HostTable.h"
#include "NoteFile.h"

#include <csignal>

namespace dagplan::status {

/// While it lives, a crashMessage or a signal to stop leaves notes, and then
/// takes the course that it would have taken. Of several that live at once,
/// only the first does so.
class SignalNotes {
public:
  SignalNotes(const HostTable &table, const NoteFile &notes);
  SignalNotes(const SignalNotes &) = delete;
  SignalNotes &operator=(const SignalNotes &) = delete;
  ~SignalNotes();

private:
  static void handle(int signal, siginfo_t *info, void *);
  void writeNotes(int signal) const;

  const HostTable &table;
  const NoteFile &notes;
  std::array<struct sigaction, NSIG> previous{};
  /// A kernel may crashMessage by overflowing the usual one.
  std::vector<char> stack;
  stack_t previousStack{};
};

} // namespace dagplan::status
