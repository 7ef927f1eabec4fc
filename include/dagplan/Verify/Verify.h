#pragma once

#include "dagplan/Format/Plan.h"

/// Checks that share no logic with the compiler. Each throws an Error that
/// names the first fault.
namespace dagplan::format {

/// All that can be checked of a plan without its files.
void verifyPlan(const Plan &plan);

/// What a plan says apart from its ranks.
void verifyHeader(const Plan &plan);

/// One record alone: its layout and size.
void verifyTransfer(const Transfer &record);

/// One rank alone, which need not be among `plan.ranks`.
void verifyRank(const Plan &plan, const RankPlan &rank);

/// That the ranks of a whole job, each sound alone, agree on their transfers
/// and cannot deadlock.
void verifyTogether(std::span<const RankPlan> ranks, bool apart);

} // namespace dagplan::format
