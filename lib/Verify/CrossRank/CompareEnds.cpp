// Checks that the two ends of each transfer agree. An end is encoded as a line:
// a mark for its direction, then fields that each end in a tab. The first three
// fields identify the transfer.

#include "dagplan/Verify/CrossRank.h"

#include "SplitText.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <array>
#include <map>

namespace dagplan::format {
namespace {

constexpr char sendMark = '>', receiveMark = '<';
constexpr std::array fieldNames{
    "src",   "dst",    "tag",     "planning",      "shape", "dtype", "layout",
    "bytes", "offset", "channel", "message bytes", "fill",  "id",    "message"};
constexpr size_t keyFields = 3;

std::string encodeEnd(const Transfer &record, const Message &message,
                      bool apart) {
  auto shared = [&](const auto &value) { return apart ? "-" : concat(value); };
  std::array<std::string, fieldNames.size()> fields{
      concat(record.src),
      concat(record.dst),
      describeTag(record.tag),
      apart ? "apart" : "together",
      describeShape(record.shape),
      concat(dtypeName(record.dtype)),
      describeLayout(record.staging.layout),
      concat(record.bytes),
      concat(record.offset),
      concat(message.channel),
      concat(message.bytes),
      shared(fillName(record.staging.fill)),
      shared(record.id),
      shared(record.message)};
  std::string line(1, message.direction == Direction::Send ? sendMark
                                                           : receiveMark);
  for (const std::string &field : fields)
    line += field + "\t";
  return line + "\n";
}

using Fields = std::vector<std::string_view>;

struct BothEnds {
  Fields sent, received;
};

std::string describeKey(const Fields &key) {
  return concat("rank ", key[0], " to rank ", key[1], ", tag ", key[2]);
}

void compareFields(const BothEnds &ends) {
  std::string differences;
  for (size_t k = keyFields; k < fieldNames.size(); ++k)
    if (ends.sent[k] != ends.received[k])
      differences += concat("\n  ", fieldNames[k], " is ", ends.sent[k],
                            " on rank ", ends.sent[0], " and ",
                            ends.received[k], " on rank ", ends.sent[1]);
  if (!differences.empty())
    fail("fingerprint_mismatch: the two ends of the transfer from ",
         describeKey(ends.sent), " differ:", differences);
}

} // namespace

std::string encodeEnds(const RankPlan &rank, bool apart) {
  std::string text;
  for (const Message &message : rank.messages)
    for (const MessagePart &part : message.parts)
      text += encodeEnd(transferOf(rank, part), message, apart);
  return text;
}

Hash fingerprint(std::string_view ends) {
  Hash sum = 0;
  for (std::string_view line : splitTerminated(ends, '\n')) {
    Hash hash = hashBytes(line.substr(1));
    sum += line[0] == sendMark ? hash : -hash;
  }
  return sum;
}

void compareEnds(std::span<const std::string> ends) {
  std::map<Fields, BothEnds> transfers;
  for (const std::string &text : ends)
    for (std::string_view line : splitTerminated(text, '\n')) {
      Fields fields = splitTerminated(line.substr(1), '\t');
      if (fields.size() != fieldNames.size())
        fail("fingerprint_mismatch: the ranks run different releases");
      BothEnds &both = transfers[{fields.begin(), fields.begin() + keyFields}];
      (line[0] == sendMark ? both.sent : both.received) = std::move(fields);
    }
  // A lone end shifts the channels of the others, so it is the better report.
  for (const auto &[key, both] : transfers)
    if (both.sent.empty() || both.received.empty())
      fail("unmatched_transfer: the transfer from ", describeKey(key),
           " has no ", both.sent.empty() ? "send" : "receive");
  for (const auto &entry : transfers)
    compareFields(entry.second);
}

} // namespace dagplan::format
