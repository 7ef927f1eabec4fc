#pragma once

#include "dagplan/Format/MessageSummary.h"

namespace dagplan {

struct SendId {
  size_t rank, position;
};

/// For each rank and each of its receives, the send. Every send is among them
/// once, or an Error is thrown.
std::vector<std::vector<SendId>>
matchMessages(std::span<const MessageSummary> summaries);

/// Such as `tag "halo" from rank 0 to rank 1`.
std::string describeMessage(int64_t source, int64_t dest, const Tag &tag);

} // namespace dagplan
