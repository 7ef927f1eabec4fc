// The interface through which ranks exchange their messages, in one process or
// over MPI.

#pragma once

#include "dagplan/Format/Transfer.h"

#include <memory>
#include <optional>

namespace dagplan::runtime {

/// One end of a message that travels once in every step.
struct Route {
  format::Direction direction;
  int64_t src, dst, channel;
  /// The message is the concatenation of these blocks.
  std::vector<std::span<char>> blocks;

  int64_t bytes() const {
    size_t total = 0;
    for (std::span<char> block : blocks)
      total += block.size();
    return static_cast<int64_t>(total);
  }
};

/// Moves bytes, and knows nothing of what they mean.
class Transport {
public:
  virtual ~Transport() = default;

  /// Registers one end of a message and returns its handle. Handles count from
  /// 0.
  virtual int64_t open(const Route &route) = 0;

  /// `start` begins a message, and `progress` advances all that have begun.
  /// They can run between tiles, so they never throw; `finished` reports
  /// failures.
  virtual void start(int64_t handle) = 0;
  virtual void progress() = 0;

  /// Returns nothing while the message is in flight, and then the size with
  /// which it was sent.
  virtual std::optional<int64_t> finished(int64_t handle) = 0;

  /// Throws an Error if this thread cannot use the transport for a step.
  virtual void beginStep() {}

  /// Tells the other processes, if any, that no more messages will come.
  virtual void announceFailure(const std::string &reason) {}
  /// Returns a failure that another process has announced, or the reason why
  /// the current wait can never end. It is polled during long waits.
  virtual std::optional<std::string> failureOfPeer() { return std::nullopt; }
  /// Cancels what it can after a failure, and returns whether all messages have
  /// stopped using their memory.
  virtual bool tryCancelMessages() { return true; }
};

/// Returns a transport for ranks that are all in this process.
std::unique_ptr<Transport> makeLocalTransport();

/// Holds each send back for `seconds`, as a slow network would.
std::unique_ptr<Transport> withDelay(std::unique_ptr<Transport> transport,
                                     double seconds);

} // namespace dagplan::runtime
