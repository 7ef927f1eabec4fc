// Hands a message over directly within a process, and otherwise sends it dense
// on a transport of its own.

#include "Mailbox.h"

#include "dagplan/Support/Fail.h"

#include <thread>

using namespace mlir;

namespace dagplan::origin {

Mailbox::Key Mailbox::keyOf(Operation *op) {
  auto own = int64_t(op->getParentOfType<dag::RankOp>().getRank());
  auto text = [](Attribute tag) {
    auto name = dyn_cast<StringAttr>(tag);
    return name ? "'" + name.str() : concat(cast<IntegerAttr>(tag).getInt());
  };
  if (auto send = dyn_cast<dag::SendOp>(op))
    return {own, send.getDest(), text(send.getTag())};
  auto recv = cast<dag::RecvOp>(op);
  return {recv.getSource(), own, text(recv.getTag())};
}

Mailbox::Mailbox(ArrayRef<dag::RankOp> ranks,
                 runtime::Communicator *communicator) {
  for (dag::RankOp rank : ranks)
    for (auto op : rank.getOps<dag::MessageOpInterface>())
      messages[keyOf(op)].payload = op.getPayload();
  if (!communicator)
    return;
  // Both ends know all tags between them, and so number them alike.
  std::map<std::pair<int64_t, int64_t>, int64_t> counts;
  int64_t channels = 0;
  for (auto &[key, message] : messages) {
    message.channel = counts[{std::get<0>(key), std::get<1>(key)}]++;
    channels = std::max(channels, message.channel + 1);
    message.values = std::make_shared<Values>(dag::dtypeOf(message.payload),
                                              dag::shapeOf(message.payload));
    message.values->origins.resize(message.values->size());
  }
  transport = communicator->makeTransport(channels);
  for (auto &[key, message] : messages)
    if (std::get<1>(key) == communicator->rank())
      start(key, message, format::Direction::Receive);
}

void Mailbox::start(const Key &key, Message &message,
                    format::Direction direction) {
  std::span<Origin> origins = message.values->origins;
  message.handle = transport->open(
      {direction,
       std::get<0>(key),
       std::get<1>(key),
       message.channel,
       {message.values->storage,
        {reinterpret_cast<char *>(origins.data()), origins.size_bytes()}}});
  transport->start(*message.handle);
  inFlight.push_back(&message);
}

void Mailbox::send(dag::SendOp op, const ValuesRef &values) {
  Key key = keyOf(op);
  Message &message = messages.at(key);
  // A front end may list a message again, with an equal value.
  if (std::exchange(message.isSent, true))
    return;
  if (!transport) {
    message.values = std::make_shared<Values>(values->dtype, values->shape);
    message.values->origins.resize(values->origins.size());
  }
  llvm::copy(values->bytes, message.values->storage.begin());
  llvm::copy(values->origins, message.values->origins.begin());
  if (transport)
    start(key, message, format::Direction::Send);
}

ValuesRef Mailbox::receive(dag::RecvOp op) {
  const Message &message = messages.at(keyOf(op));
  if (message.handle || !message.values)
    return nullptr;
  if (message.values->dtype != dag::dtypeOf(op) ||
      message.values->shape != dag::shapeOf(op))
    fail("the two ends of a message differ in the graph");
  return message.values;
}

void Mailbox::wait() {
  if (inFlight.empty())
    fail("the graph waits for a message that nothing sends");
  auto finishes = [&](Message *message) {
    if (message->handle && transport->finished(*message->handle))
      message->handle.reset();
    return !message->handle;
  };
  while (std::erase_if(inFlight, finishes) == 0) {
    if (std::optional<std::string> reason = transport->failureOfPeer())
      throw Error(*reason);
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

bool Mailbox::abandon(const std::string &reason) {
  if (!transport)
    return true;
  transport->announceFailure(reason);
  return transport->tryCancelMessages();
}

} // namespace dagplan::origin
