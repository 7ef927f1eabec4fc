// Carries the graph's messages, with their origins, between the ranks that
// repeat a step.

#pragma once

#include "Values.h"
#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Runtime/Transport/Communicator.h"

#include <map>

namespace dagplan::origin {

/// It keeps all that was received, so that a rank can evaluate any of its nodes
/// again without the others.
class Mailbox {
public:
  /// With a communicator, there is one rank and the call is collective.
  Mailbox(llvm::ArrayRef<dag::RankOp> ranks,
          runtime::Communicator *communicator);

  void send(dag::SendOp op, const ValuesRef &values);
  /// Returns null if the message has not come yet.
  ValuesRef receive(dag::RecvOp op);

  bool hasMessagesInFlight() const { return !inFlight.empty(); }
  /// Returns once a message has finished. Throws if none ever will.
  void wait();
  /// Tells the other processes that no more messages will come. Returns whether
  /// the mailbox may be destroyed.
  bool abandon(const std::string &reason);

private:
  /// The source, the destination and the tag.
  using Key = std::tuple<int64_t, int64_t, std::string>;

  struct Message {
    mlir::Value payload;
    int64_t channel = 0;
    std::shared_ptr<Values> values;
    /// The transport's handle, while the message is in flight.
    std::optional<int64_t> handle;
    bool isSent = false;
  };

  static Key keyOf(mlir::Operation *op);
  void start(const Key &key, Message &message, format::Direction direction);

  std::map<Key, Message> messages;
  std::vector<Message *> inFlight;
  std::unique_ptr<runtime::Transport> transport;
};

} // namespace dagplan::origin
