// Proves from message summaries that the ranks of a job cannot deadlock. The
// proof gives each message its batch.

#pragma once

#include "dagplan/Format/MessageSummary.h"

namespace dagplan {

/// Matches and levels the messages of a whole job, where `summaries[r]` is rank
/// r's, in near-linear time. Throws an Error that contains
/// `unmatched_transfer`, `transfer_mismatch`, `transfer_cycle` or, for a
/// summary that breaks the rules above, `invalid_record`.
std::vector<MessageBatches>
levelMessages(std::span<const MessageSummary> summaries);

} // namespace dagplan
