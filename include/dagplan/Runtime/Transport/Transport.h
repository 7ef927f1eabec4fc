#pragma once

#include "dagplan/Format/Transfer.h"

#include <memory>
#include <optional>

namespace dagplan::runtime {

/// One end of a message that travels once in every step.
struct Route {
  format::Direction direction;
  int64_t src, dst, channel;
  /// The message is these, one after the other.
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

  /// Returns a handle. They count from 0.
  virtual int64_t open(const Route &route) = 0;

  /// `progress` moves the started messages on. It runs between tiles, so these
  /// two throw nothing, and leave faults for `finished`.
  virtual void start(int64_t handle) = 0;
  virtual void progress() = 0;

  /// Nothing while the message is in flight, then the size that it was sent
  /// with.
  virtual std::optional<int64_t> finished(int64_t handle) = 0;

  /// Throws an Error if the step could not use it.
  virtual void beginStep() {}

  /// Tells the other processes, if any, that no more messages will come.
  virtual void announceFailure(const std::string &reason) {}
  /// Asked during a long wait: what another process has announced, or that the
  /// wait can never end.
  virtual std::optional<std::string> failureOfPeer() { return std::nullopt; }
  /// After a failure: withdraws what it can, and tells whether no message still
  /// uses its memory.
  virtual bool tryCancelMessages() { return true; }
};

/// For ranks that are all in this process.
std::unique_ptr<Transport> makeLocalTransport();

/// Holds each send back for `seconds`, as a slow network would.
std::unique_ptr<Transport> withDelay(std::unique_ptr<Transport> transport,
                                     double seconds);

} // namespace dagplan::runtime
