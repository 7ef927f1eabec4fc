// Run as two processes, this gives the MPI transport messages of the wrong
// size, which the checks at start-up would normally prevent, and a sender that
// runs ahead. Rank 1 prints the outcomes.

#include "dagplan/Runtime/Transport/Communicator.h"
#include "dagplan/Support/Error.h"

#include <array>
#include <iostream>

using namespace dagplan;

namespace {

/// Returns how many small messages a sender finishes before any is received.
uint64_t runAhead(runtime::Communicator &communicator,
                  runtime::Transport &transport) {
  constexpr uint64_t messages = 100;
  bool sends = communicator.rank() == 0;
  std::array<char, 8> memory{};
  int64_t handle = transport.open(
      {sends ? format::Direction::Send : format::Direction::Receive,
       0,
       1,
       3,
       {memory}});
  auto move = [&] {
    transport.start(handle);
    while (!transport.finished(handle)) {
    }
  };
  std::array<uint64_t, 1> ahead{};
  if (sends) {
    for (; ahead[0] < messages - 1; ++ahead[0])
      move();
    transport.start(handle);
    for (int tries = 0; tries < 100 && ahead[0] < messages; ++tries)
      ahead[0] += transport.finished(handle).has_value();
  }
  communicator.sum(ahead);
  for (uint64_t k = 0; !sends && k < messages; ++k)
    move();
  while (!transport.finished(handle)) {
  }
  return ahead[0];
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): any fault may end the test.
int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  auto communicator = runtime::startMpi(argv[1], 120);
  auto transport = communicator->makeTransport(4);
  bool sends = communicator->rank() == 0;
  std::array<char, 256> memory{};
  auto attempt = [&](int64_t channel, size_t sentBytes) {
    std::string result;
    try {
      std::span<char> all = memory;
      int64_t handle =
          transport->open(sends ? runtime::Route{format::Direction::Send,
                                                 0,
                                                 1,
                                                 channel,
                                                 {all.first(sentBytes)}}
                                : runtime::Route{format::Direction::Receive,
                                                 0,
                                                 1,
                                                 channel,
                                                 {all.first(64), all.last(8)}});
      transport->start(handle);
      std::optional<int64_t> bytes;
      while (!bytes)
        bytes = transport->finished(handle);
      result = std::to_string(*bytes) + " bytes";
    } catch (const Error &error) {
      result = error.what();
    }
    if (!sends)
      std::cout << result << "\n";
  };
  attempt(0, 72);
  attempt(1, 70);
  attempt(2, 80);
  try {
    communicator->makeTransport(sends ? int64_t{1} << 40 : 1);
  } catch (const Error &error) {
    if (!sends)
      std::cout << error.what() << "\n";
  }
  uint64_t ahead = runAhead(*communicator, *transport);
  if (!sends)
    std::cout << ahead << " ahead\n";
}
