// Spreads one bit among all ranks in a logarithmic number of rounds.

#include "Vote.h"

#include <cassert>

namespace dagplan::runtime {

Vote::Vote(Communicator &communicator)
    : messages(communicator.makeTransport(/*channels=*/1)) {
  int64_t own = communicator.rank(), size = communicator.size();
  assert(size > 1 && "a lone rank has nobody to ask");
  for (int64_t distance = 1; distance < size; distance *= 2)
    rounds.push_back({(own - distance + size) % size, (own + distance) % size});
  for (Round &round : rounds) {
    round.receive = messages->open({format::Direction::Receive,
                                    round.from,
                                    own,
                                    0,
                                    {std::span(&round.received, 1)}});
    round.send = messages->open({format::Direction::Send,
                                 own,
                                 round.to,
                                 0,
                                 {std::span(&round.sent, 1)}});
  }
}

void Vote::start(bool own) {
  current = 0;
  startRound(own);
}

void Vote::startRound(bool known) {
  Round &round = rounds[current];
  round.sent = char(known);
  messages->start(round.receive);
  messages->start(round.send);
}

std::optional<bool> Vote::poll() {
  while (true) {
    const Round &round = rounds[current];
    bool hasReceived = messages->finished(round.receive).has_value();
    if (!hasReceived || !messages->finished(round.send)) {
      awaited = hasReceived ? round.to : round.from;
      return std::nullopt;
    }
    bool known = round.sent != 0 || round.received != 0;
    if (current + 1 == rounds.size())
      return known;
    ++current;
    startRound(known);
  }
}

} // namespace dagplan::runtime
