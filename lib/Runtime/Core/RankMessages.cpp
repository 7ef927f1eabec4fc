// Turns a plan's messages into routes of the transport, and checks the size of
// each that arrives.

#include "RankMessages.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <cassert>

using namespace dagplan::format;

namespace dagplan::runtime {

RankMessages::RankMessages(const RankPlan &plan, Transport &transport,
                           const AddressOf &addressOf)
    : plan(plan), transport(transport) {
  for (const Message &message : plan.messages)
    ends.push_back(open(message, addressOf));
}

RankMessages::End RankMessages::open(const Message &message,
                                     const AddressOf &addressOf) {
  const Transfer &first = transferOf(plan, message.parts.front());
  Route route{message.direction, first.src, first.dst, message.channel};
  for (const MessagePart &part : message.parts) {
    const Transfer &record = transferOf(plan, part);
    // Each part but the last is sent with its padding, so that the next one
    // starts aligned. A buffer's allocation includes that padding.
    int64_t bytes = &part == &message.parts.back()
                        ? record.bytes
                        : alignUp(record.bytes, alignment);
    route.blocks.emplace_back(addressOf(part.staged), bytes);
  }
  return {transport.open(route)};
}

void RankMessages::convert(const LayoutConverter &converter, const char *from,
                           char *to) {
  auto start = Clock::now();
  converter.convert(from, to);
  Traffic::Amount &amount =
      converter.reorders() ? counts.converted : counts.copied;
  amount.add(converter.targetBytes(), secondsSince(start));
}

void RankMessages::start(int64_t index) {
  const Message &message = plan.messages[index];
  bool sends = message.direction == Direction::Send;
  auto start = Clock::now();
  ends[index].isDone = false;
  transport.start(ends[index].handle);
  (sends ? counts.sent : counts.received)
      .add(message.bytes, secondsSince(start));
  ++inFlight;
}

bool RankMessages::isDone(int64_t index) {
  assert(inFlight > 0 && "a message is started before it is awaited");
  const Message &message = plan.messages[index];
  End &end = ends[index];
  if (end.isDone)
    return true;
  std::optional<int64_t> bytes;
  try {
    bytes = transport.finished(end.handle);
  } catch (const Error &error) {
    fail(error.what(), ", for ", describe(message));
  }
  if (bytes && *bytes != message.bytes)
    fail("message_size: ", *bytes, " bytes came instead of ", message.bytes,
         ", for ", describe(message));
  end.isDone = bytes.has_value();
  return end.isDone;
}

bool RankMessages::finish(int64_t index) {
  const Message &message = plan.messages[index];
  End &end = ends[index];
  if (!isDone(index)) {
    if (!end.waitingSince)
      end.waitingSince = Clock::now();
    return false;
  }
  bool sends = message.direction == Direction::Send;
  if (end.waitingSince)
    (sends ? counts.sent : counts.received).seconds +=
        secondsSince(*end.waitingSince);
  end.waitingSince.reset();
  --inFlight;
  return true;
}

std::string RankMessages::describe(const Message &message) const {
  return describeTransfer(transferOf(plan, message.parts.front()));
}

std::string RankMessages::describeWait(int64_t index) const {
  const Message &message = plan.messages[index];
  return concat("rank ", peerOf(plan, message),
                message.direction == Direction::Send ? " to receive "
                                                     : " to send ",
                describe(message));
}

} // namespace dagplan::runtime
