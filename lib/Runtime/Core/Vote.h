// Tells all processes of a job whether any of them has failed the check.

#pragma once

#include "dagplan/Runtime/Transport/Communicator.h"

namespace dagplan::runtime {

/// In round k, each rank passes what it knows to the rank 2^k after it. Unlike
/// a collective call, this can be polled, so a rank that waits still notices
/// that another has failed.
class Vote {
public:
  /// This call is collective.
  explicit Vote(Communicator &communicator);

  void start(bool own);
  /// Returns whether any rank has voted yes, once that is known.
  std::optional<bool> poll();
  /// Returns the rank for which the last `poll` has waited.
  int64_t awaitedRank() const { return awaited; }

  Transport &transport() { return *messages; }

private:
  struct Round {
    int64_t from, to, receive = 0, send = 0;
    char received = 0, sent = 0;
  };

  void startRound(bool known);

  std::vector<Round> rounds;
  /// It is destroyed before the rounds, into which its messages point.
  std::unique_ptr<Transport> messages;
  size_t current = 0;
  int64_t awaited = 0;
};

} // namespace dagplan::runtime
