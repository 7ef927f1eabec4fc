// The checks that need all ranks. They work on short texts made from each
// verified rank, which can travel between processes. A list of such texts has
// one for every rank of the job, in order.

#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Support/Hash.h"

namespace dagplan::format {

/// Returns the canonical form of each end of a transfer that the rank executes.
/// For a rank planned `apart`, it leaves out what only one end can know.
std::string encodeEnds(const RankPlan &rank, bool apart);

/// Returns the hashes of the sending ends less those of the receiving ends.
/// Over all ranks they add up to 0 when the ends agree.
Hash fingerprint(std::string_view ends);

/// Throws `fingerprint_mismatch` with the fields in which two ends differ, or
/// `unmatched_transfer` for an end that is alone.
void compareEnds(std::span<const std::string> ends);

/// Returns the rank's starts and waits, in order.
std::string encodeOrder(const RankPlan &rank);

/// Throws `transfer_cycle`, with the cycle, if the ranks could wait for each
/// other for ever. It assumes that no send ends before its receive is posted.
void verifyOrder(std::span<const std::string> orders);

} // namespace dagplan::format
