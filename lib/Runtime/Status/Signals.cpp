#include "Signals.h"

#include <cerrno>

namespace dagplan::status {
namespace {

struct Handled {
  int signal;
  /// Null for a signal that comes from outside.
  const char *crash;
};

constexpr std::array<Handled, 10> handled{{{SIGSEGV, "crashed with SIGSEGV"},
                                           {SIGBUS, "crashed with SIGBUS"},
                                           {SIGFPE, "crashed with SIGFPE"},
                                           {SIGILL, "crashed with SIGILL"},
                                           {SIGABRT, "crashed with SIGABRT"},
                                           {SIGTRAP, "crashed with SIGTRAP"},
                                           {SIGTERM},
                                           {SIGINT},
                                           {SIGHUP},
                                           {SIGXCPU}}};

std::atomic<const SignalNotes *> installed;

} // namespace

SignalNotes::SignalNotes(const HostBoard &board, const NoteFile &notes)
    : board(board), notes(notes), stack(1 << 18) {
  if (const SignalNotes *none = nullptr;
      !installed.compare_exchange_strong(none, this))
    return;
  stack_t own{.ss_sp = stack.data(), .ss_size = stack.size()};
  sigaltstack(&own, &previousStack);
  struct sigaction action{};
  action.sa_sigaction = handle;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  for (auto [signal, crash] : handled) {
    sigaction(signal, nullptr, &previous[signal]);
    if (previous[signal].sa_handler != SIG_IGN)
      sigaction(signal, &action, nullptr);
  }
}

SignalNotes::~SignalNotes() {
  if (installed != this)
    return;
  for (auto [signal, crash] : handled)
    sigaction(signal, &previous[signal], nullptr);
  sigaltstack(&previousStack, nullptr);
  installed = nullptr;
}

void SignalNotes::handle(int signal, siginfo_t *info, void *) {
  int error = errno;
  if (const SignalNotes *self = installed) {
    self->writeNotes(signal);
    sigaction(signal, &self->previous[signal], nullptr);
  }
  // A bad access comes again by itself, with its address.
  if (info->si_code <= 0 || (signal != SIGSEGV && signal != SIGBUS))
    raise(signal);
  errno = error;
}

void SignalNotes::writeNotes(int signal) const {
  const char *crash =
      std::ranges::find(handled, signal, &Handled::signal)->crash;
  // Of several ranks in the process, a crash is that of the one that computes.
  bool anyComputes = false;
  for (size_t slot = 0; slot < board.owned; ++slot)
    anyComputes |= board.read(board.firstOwn + slot).spot.isComputing();
  // A rank that was killed outright leaves its last step only in its slot.
  bool isWitness = !board.flags().witnessed.exchange(true);
  for (size_t slot = 0; slot < board.members.size(); ++slot) {
    Reading reading = board.read(slot);
    if (board.owns(slot) && !isFinal(reading.phase)) {
      if (crash && (reading.spot.isComputing() || !anyComputes)) {
        reading.phase = Phase::Failed;
        reading.reason.assign(crash);
      } else {
        reading.phase = Phase::Stopping;
        reading.signal = signal;
      }
    }
    if (board.owns(slot) || isWitness)
      notes.append(reading);
  }
}

} // namespace dagplan::status
