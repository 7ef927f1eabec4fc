// Pairs each receive in the message summaries of a job with its send.

#pragma once

#include "dagplan/Format/MessageSummary.h"

namespace dagplan {

struct SendId {
  size_t rank, position;
};

/// Returns the send for each rank and each of its receives. Throws an Error
/// unless every send is among them exactly once.
std::vector<std::vector<SendId>>
matchMessages(std::span<const MessageSummary> summaries);

/// Returns a text such as `tag "halo" from rank 0 to rank 1`.
std::string describeMessage(int64_t source, int64_t dest, const Tag &tag);

} // namespace dagplan
