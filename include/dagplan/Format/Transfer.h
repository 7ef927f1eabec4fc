// What a plan says about communication: transfers, the messages that carry
// them, and the actions that start and wait for those.

#pragma once

#include "dagplan/Format/Layout.h"
#include "dagplan/Format/MessageSummary.h"

namespace dagplan::format {

/// A position in RankPlan::buffers.
using BufferId = int64_t;

enum class Fill : uint8_t {
  Copy,   ///< The sender fills the staging buffer first.
  Staged, ///< The bytes are there already, in the staging layout.
};

/// Says how the bytes of a transfer travel. It has no default, because with a
/// wrong one the two ends would agree on every size and scramble the values.
struct Staging {
  Staging(Layout layout, Fill fill) : layout(std::move(layout)), fill(fill) {}
  bool operator==(const Staging &) const = default;

  Layout layout;
  Fill fill;
};

using dagplan::Tag;

/// Records one array's way from one rank to another. Both hold the same record.
struct Transfer {
  int64_t id, src, dst;
  Tag tag;
  std::vector<int64_t> shape;
  DType dtype;
  Staging staging;
  /// The id of the message that carries it, and its place in that.
  int64_t message, offset, bytes;

  bool operator==(const Transfer &) const = default;
};

enum class Direction : uint8_t { Send, Receive };

/// One rank's buffers for one transfer.
struct MessagePart {
  /// The id of the Transfer.
  int64_t transfer;
  /// The Arena buffer `staged` holds the bytes that travel. It is either
  /// `array` itself, or a uint8 buffer that `array` is converted to or from.
  BufferId array, staged;
};

/// One end of a message. Its parts need not be neighbours in memory.
struct Message {
  int64_t id;
  Direction direction;
  /// Counts the messages from one rank to another from 0; it is the MPI tag.
  int64_t channel;
  int64_t bytes;
  /// The parts are in order of offset, and each starts at the next aligned
  /// byte.
  std::vector<MessagePart> parts;
};

/// Posts a receive, or fills the staging buffers of a send and sends them.
struct Start {
  /// A position in RankPlan::messages.
  int64_t message;
};

/// Waits until a message's staging buffers are free again, or have arrived. In
/// the second case it then converts them.
struct Wait {
  int64_t message;
};

std::string_view fillName(Fill fill);
std::string_view directionName(Direction direction);

/// Returns the tag as JSON, which is a number or a quoted string.
std::string describeTag(const Tag &tag);
/// Returns a text such as `transfer 7 (rank 0 to rank 1, tag "u")`.
std::string describeTransfer(const Transfer &transfer);

} // namespace dagplan::format
