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

/// What the bytes that travel are like. Either half alone would let two ends
/// agree on every size and still scramble the values, so there is no default.
struct Staging {
  Staging(Layout layout, Fill fill) : layout(std::move(layout)), fill(fill) {}
  bool operator==(const Staging &) const = default;

  Layout layout;
  Fill fill;
};

using dagplan::Tag;

/// The record of one array's way from one rank to another. Both hold the same.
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
  /// The id of the record.
  int64_t transfer;
  /// The value, and the Arena buffer whose bytes travel: the same buffer, or
  /// one of uint8 that the value is converted to or from.
  BufferId array, staged;
};

/// One end of a message. Its parts need not be neighbours in memory.
struct Message {
  int64_t id;
  Direction direction;
  /// Counts the messages from one rank to another from 0; it is the MPI tag.
  int64_t channel;
  int64_t bytes;
  /// In order of their offsets. Each starts at the next aligned byte.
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

/// As JSON: a number, or a quoted string.
std::string describeTag(const Tag &tag);
/// Such as `transfer 7 (rank 0 to rank 1, tag "u")`.
std::string describeTransfer(const Transfer &transfer);

} // namespace dagplan::format
