// Checks a plan without any of the compiler's logic. Each function throws an
// Error that names the first fault.

#pragma once

#include "dagplan/Format/Plan.h"

namespace dagplan::format {

/// Checks all that can be checked of a plan without its files.
void verifyPlan(const Plan &plan);

/// Checks what a plan says apart from its ranks.
void verifyHeader(const Plan &plan);

/// Checks the layout and size of one transfer.
void verifyTransfer(const Transfer &record);

/// Checks one rank, which need not be among `plan.ranks`.
void verifyRank(const Plan &plan, const RankPlan &rank);

/// Checks that the ranks of a whole job, each sound alone, agree on their
/// transfers and cannot deadlock.
void verifyTogether(std::span<const RankPlan> ranks, bool apart);

/// Checks that the stored checkpoint layout is the one that `ranks` give. They
/// are all the ranks that belong to the header `plan`.
void verifyJobCheckpoint(const Plan &plan, std::span<const RankPlan> ranks);

} // namespace dagplan::format
