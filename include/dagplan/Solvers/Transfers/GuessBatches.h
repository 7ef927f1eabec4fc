// Orders the messages of a rank that is planned without its peers' summaries.

#pragma once

#include "dagplan/Format/MessageSummary.h"

namespace dagplan {

/// A send that waits for fewer receives goes first. The batches suit ranks that
/// work in common rounds, but prove nothing about the job.
MessageBatches guessBatches(const MessageSummary &summary);

} // namespace dagplan
