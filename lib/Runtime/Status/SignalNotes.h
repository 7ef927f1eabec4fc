// Declares the signal handler that records how a process ended.

#pragma once

#include "HostTable.h"
#include "NoteFile.h"

#include <csignal>
#include <memory>

#include <unistd.h>

namespace dagplan::status {

/// While an instance exists, a crash or a signal to stop leaves notes, and is
/// then passed on to the previous handler. If several exist, only the first
/// acts.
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
  pid_t process = getpid();
  std::array<struct sigaction, NSIG> previous{};
  /// The handler has a stack of its own, because a kernel may crash by
  /// overflowing the usual one.
  using Stack = std::array<char, 1 << 18>;
  std::unique_ptr<Stack> stack = std::make_unique<Stack>();
  stack_t previousStack{};
};

} // namespace dagplan::status
