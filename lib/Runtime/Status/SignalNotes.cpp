// Writes notes from a signal handler, using only calls that are safe there.

#include "SignalNotes.h"

#include <cerrno>

namespace dagplan::status {
namespace {

struct HandledSignal {
  int signal;
  /// This is null for a signal that comes from outside.
  const char *crashMessage;
};

constexpr std::array<HandledSignal, 10> handledSignals{
    {{SIGSEGV, "crashed with SIGSEGV"},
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

SignalNotes::SignalNotes(const HostTable &table, const NoteFile &notes)
    : table(table), notes(notes) {
  if (const SignalNotes *none = nullptr;
      !installed.compare_exchange_strong(none, this))
    return;
  stack_t own{.ss_sp = stack->data(), .ss_size = stack->size()};
  sigaltstack(&own, &previousStack);
  struct sigaction action{};
  action.sa_sigaction = handle;
  for (auto [signal, crashMessage] : handledSignals) {
    sigaction(signal, nullptr, &previous[signal]);
    // The first handler decides whether a system call is interrupted, and
    // Python sees Ctrl-C only if it is.
    action.sa_flags =
        SA_SIGINFO | SA_ONSTACK | (previous[signal].sa_flags & SA_RESTART);
    if (previous[signal].sa_handler != SIG_IGN)
      sigaction(signal, &action, nullptr);
  }
}

SignalNotes::~SignalNotes() {
  if (installed != this)
    return;
  // A handler that the program has installed meanwhile stays.
  for (auto [signal, crashMessage] : handledSignals) {
    struct sigaction current{};
    sigaction(signal, nullptr, &current);
    if (current.sa_sigaction == handle)
      sigaction(signal, &previous[signal], nullptr);
  }
  // Only the thread that has a stack can give it up.
  stack_t currentStack{};
  sigaltstack(nullptr, &currentStack);
  if (currentStack.ss_sp == stack->data())
    sigaltstack(&previousStack, nullptr);
  else
    std::ignore = stack.release();
  installed = nullptr;
}

void SignalNotes::handle(int signal, siginfo_t *info, void *) {
  int savedErrno = errno;
  if (const SignalNotes *self = installed) {
    // The child of a fork inherits the handler, but is not the rank.
    if (getpid() == self->process)
      self->writeNotes(signal);
    sigaction(signal, &self->previous[signal], nullptr);
  }
  // A bad memory access is repeated on return, which raises its signal again
  // with the original address.
  if (info->si_code <= 0 || (signal != SIGSEGV && signal != SIGBUS))
    raise(signal);
  errno = savedErrno;
}

void SignalNotes::writeNotes(int signal) const {
  const char *crashMessage =
      std::ranges::find(handledSignals, signal, &HandledSignal::signal)
          ->crashMessage;
  // If the process has several ranks, a crash is blamed on the one that is
  // computing.
  bool anyComputes = false;
  for (size_t index = 0; index < table.ownCount; ++index)
    anyComputes |= table.read(table.firstOwn + index).location.isComputing();
  // A rank that got SIGKILL leaves its last step only in its record, so one
  // process notes the records of all the others.
  bool notesOthers = !table.flags().hasNotedOthers.exchange(true);
  for (size_t index = 0; index < table.rankNumbers.size(); ++index) {
    RankSample sample = table.read(index);
    if (table.owns(index) && !isFinal(sample.phase)) {
      if (crashMessage && (sample.location.isComputing() || !anyComputes)) {
        sample.phase = Phase::Failed;
        sample.reason.assign(crashMessage);
      } else {
        sample.phase = Phase::Stopping;
        sample.signal = signal;
      }
    }
    if (table.owns(index) || notesOthers)
      notes.append(sample);
  }
}

} // namespace dagplan::status
