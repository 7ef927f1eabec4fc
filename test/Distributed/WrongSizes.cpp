// Run as two processes. Gives the MPI transport what the checks of start-up
// would keep from it, and prints on rank 1 what it makes of that.

#include "dagplan/Runtime/Communicator.h"
#include "dagplan/Support/Error.h"

#include <array>
#include <iostream>

using namespace dagplan;

// NOLINTNEXTLINE(bugprone-exception-escape): any fault may end the test.
int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  auto communicator = runtime::startMpi(argv[1], 120);
  auto transport = communicator->makeTransport();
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
  attempt(int64_t{1} << 40, 72);
}
