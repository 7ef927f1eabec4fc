#pragma once

#include "dagplan/PlanFormat/Plan.h"

/// The stages of `verifyRank`. Each relies on those before it.
namespace dagplan::format {

/// Buffers, inputs, outputs and states.
void verifyDeclarations(const RankPlan &rank);

/// Each action alone: its ids, and the spaces and shapes of its buffers.
void verifyActions(const Plan &plan, const RankPlan &rank);

/// Nothing is read before it is written, and no two live buffers overlap.
void verifyMemory(const RankPlan &rank);

/// The buffer that `id` names; any other id is an Error.
const Buffer &checkedBuffer(const RankPlan &rank, BufferId id);

} // namespace dagplan::format
