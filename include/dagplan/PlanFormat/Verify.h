#pragma once

#include "dagplan/PlanFormat/Plan.h"

/// Checks that share no logic with the compiler. Each throws an Error that
/// names the first fault.
namespace dagplan::format {

/// All that can be checked of a plan without its files.
void verifyPlan(const Plan &plan);

/// What a plan says apart from its ranks.
void verifyHeader(const Plan &plan);

/// One rank alone, which need not be among `plan.ranks`.
void verifyRank(const Plan &plan, const RankPlan &rank);

} // namespace dagplan::format
