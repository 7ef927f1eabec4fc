// Checks the transfers of a rank, and the messages that carry them.

#include "VerifyRank.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <set>

namespace dagplan::format {
namespace {

void verifyRecords(const RankPlan &rank) {
  std::set<std::tuple<int64_t, int64_t, Tag>> keys;
  int64_t lastId = -1;
  for (const Transfer &record : rank.transfers) {
    if (record.id <= lastId)
      fail("invalid_record: ", describeTransfer(record), " is out of order");
    lastId = record.id;
    if (!keys.emplace(record.src, record.dst, record.tag).second)
      fail("unmatched_transfer: ", describeTransfer(record),
           " repeats the ranks and tag of another");
    verifyTransfer(record);
  }
}

void verifyPart(const RankPlan &rank, const MessagePart &part,
                const Transfer &record, Direction direction) {
  const Buffer &array = checkedBuffer(rank, part.array);
  const Buffer &staged = checkedBuffer(rank, part.staged);
  auto refuse = [&](std::string_view cause, BufferId id, const auto &...parts) {
    fail(cause, ": ", describeTransfer(record), ": ", describeBuffer(rank, id),
         parts...);
  };
  if (array.dtype != record.dtype || array.shape != record.shape)
    refuse("invalid_record", part.array, " is not ",
           describeArray(record.dtype, record.shape));
  bool writable = array.space == Space::Arena || array.space == Space::Output;
  if (array.space == Space::Tile ||
      (direction == Direction::Receive && !writable))
    refuse("invalid_record", part.array, " cannot be at this end of it");
  if (staged.space != Space::Arena)
    refuse("invalid_record", part.staged, " stages it outside the arena");

  if (part.array != part.staged) {
    if (staged.dtype != DType::UInt8 || byteSize(staged) != record.bytes)
      refuse("transfer_bounds", part.staged, " is not its ", record.bytes,
             " bytes");
    return;
  }
  bool sends = direction == Direction::Send;
  if (sends && record.staging.fill == Fill::Copy)
    refuse("invalid_record", part.array, " would be copied onto itself");
  if (array.layout != record.staging.layout)
    refuse(sends ? "not_staged" : "invalid_record", part.array, " is ",
           describeLayout(array.layout), ", and the bytes travel ",
           describeLayout(record.staging.layout));
}

void verifyMessage(const RankPlan &rank, const Message &message) {
  if (message.parts.empty() || message.channel < 0)
    fail("invalid_record: message ", message.id,
         " has no parts or a negative channel");
  const Transfer &first = transferOf(rank, message.parts.front());
  int64_t own = message.direction == Direction::Send ? first.src : first.dst;
  int64_t end = 0;
  for (const MessagePart &part : message.parts) {
    const Transfer &record = transferOf(rank, part);
    if (record.message != message.id || own != rank.rank ||
        record.src != first.src || record.dst != first.dst)
      fail("invalid_record: ", describeTransfer(record),
           " does not belong to this end of message ", message.id);
    if (record.offset != alignUp(end, alignment) ||
        record.offset > maxArrayBytes)
      fail("transfer_bounds: ", describeTransfer(record), " is at offset ",
           record.offset, " of message ", message.id, ", expected ",
           alignUp(end, alignment));
    end = record.offset + record.bytes;
    verifyPart(rank, part, record, message.direction);
  }
  if (end != message.bytes)
    fail("transfer_bounds: message ", message.id, " has ", message.bytes,
         " bytes, and its arrays end at ", end);
}

} // namespace

void verifyTransfer(const Transfer &record) {
  const Layout &layout = record.staging.layout;
  verifyLayout(record.dtype, record.shape, layout);
  int64_t bytes = storedBytes(record.dtype, record.shape, layout);
  if (record.bytes != bytes)
    fail("transfer_bounds: ", describeTransfer(record), " has ", record.bytes,
         " bytes, and its layout has ", bytes);
}

void verifyMessages(const RankPlan &rank) {
  verifyRecords(rank);
  std::set<std::tuple<Direction, int64_t, int64_t>> channels;
  std::multiset<std::pair<Direction, int64_t>> ends;
  for (const Message &message : rank.messages) {
    verifyMessage(rank, message);
    if (!channels
             .emplace(message.direction, peerOf(rank, message), message.channel)
             .second)
      fail("invalid_record: message ", message.id, " shares channel ",
           message.channel, " with another");
    for (const MessagePart &part : message.parts)
      ends.emplace(message.direction, part.transfer);
  }
  for (const Transfer &record : rank.transfers)
    if (ends.count({Direction::Send, record.id}) != (record.src == rank.rank) ||
        ends.count({Direction::Receive, record.id}) !=
            (record.dst == rank.rank))
      fail("invalid_record: ", describeTransfer(record),
           " must be in exactly one message at each end");
}

} // namespace dagplan::format
