#include "Mailbox.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

using namespace dagplan::format;

namespace dagplan::runtime {

Mailbox::Mailbox(const RankPlan &plan, const RankMemory &memory,
                 Transport &transport)
    : plan(plan), transport(transport) {
  for (const Message &message : plan.messages)
    ends.push_back(open(message, memory));
}

Mailbox::End Mailbox::open(const Message &message, const RankMemory &memory) {
  const Transfer &first = transferOf(plan, message.parts.front());
  Route route{message.direction, first.src, first.dst, message.channel};
  End end{};
  for (const MessagePart &part : message.parts) {
    const Transfer &record = transferOf(plan, part);
    // The gap before the next part lies in this buffer's last aligned unit.
    int64_t bytes = &part == &message.parts.back()
                        ? record.bytes
                        : alignUp(record.bytes, alignment);
    route.blocks.emplace_back(memory[part.staged].at(0), bytes);

    const Layout &own = plan.buffers[part.array].layout;
    const Layout &staged = record.staging.layout;
    bool sends = message.direction == Direction::Send;
    if (sends && record.staging.fill == Fill::Copy)
      end.conversions.push_back({{record.dtype, record.shape, own, staged},
                                 memory[part.array],
                                 memory[part.staged]});
    else if (!sends && part.staged != part.array)
      end.conversions.push_back({{record.dtype, record.shape, staged, own},
                                 memory[part.staged],
                                 memory[part.array]});
  }
  end.handle = transport.open(route);
  return end;
}

void Mailbox::convert(const LayoutConverter &converter, const char *from,
                      char *to) {
  auto start = Clock::now();
  converter.convert(from, to);
  Traffic::Amount &amount =
      converter.reorders() ? counts.converted : counts.copied;
  amount.add(converter.targetBytes(), secondsSince(start));
}

void Mailbox::runConversions(const End &end, int64_t step) {
  for (const Conversion &conversion : end.conversions)
    convert(conversion.converter, conversion.from.at(step),
            conversion.to.at(step));
}

void Mailbox::start(int64_t index, int64_t step) {
  const Message &message = plan.messages[index];
  bool sends = message.direction == Direction::Send;
  if (sends)
    runConversions(ends[index], step);
  auto start = Clock::now();
  transport.start(ends[index].handle);
  (sends ? counts.sent : counts.received)
      .add(message.bytes, secondsSince(start));
  ++inFlight;
}

bool Mailbox::finish(int64_t index, int64_t step) {
  const Message &message = plan.messages[index];
  End &end = ends[index];
  std::optional<int64_t> bytes;
  try {
    bytes = transport.finished(end.handle);
  } catch (const Error &error) {
    fail(error.what(), ", for ", describe(message));
  }
  if (!bytes) {
    if (!end.waitingSince)
      end.waitingSince = Clock::now();
    return false;
  }
  if (*bytes != message.bytes)
    fail("message_size: ", *bytes, " bytes came instead of ", message.bytes,
         ", for ", describe(message));
  bool sends = message.direction == Direction::Send;
  if (end.waitingSince)
    (sends ? counts.sent : counts.received).seconds +=
        secondsSince(*end.waitingSince);
  end.waitingSince.reset();
  if (!sends)
    runConversions(end, step);
  --inFlight;
  return true;
}

std::string Mailbox::describe(const Message &message) const {
  return describeTransfer(transferOf(plan, message.parts.front()));
}

std::string Mailbox::describeWait(int64_t index) const {
  const Message &message = plan.messages[index];
  return concat("rank ", peerOf(plan, message),
                message.direction == Direction::Send ? " to receive "
                                                     : " to send ",
                describe(message));
}

} // namespace dagplan::runtime
