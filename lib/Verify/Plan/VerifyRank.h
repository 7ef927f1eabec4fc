// The steps of `verifyHeader` and `verifyRank`. The file that defines a step
// says what it checks.

#pragma once

#include "dagplan/Format/Accesses.h"
#include "dagplan/Verify/Verify.h"

namespace dagplan::format {

void verifyCudaHeader(const Plan &plan);
void verifyCheckpointHeader(const Plan &plan);

// Each of these relies on those before it.
void verifyDeclarations(const RankPlan &rank);
void verifyMessages(const RankPlan &rank);
void verifyActions(const Plan &plan, const RankPlan &rank);
void verifyEarlyTiles(const RankPlan &rank);
void verifyStaging(const RankPlan &rank);
void verifyMemory(const RankPlan &rank);
void verifyCudaRank(const Plan &plan, const RankPlan &rank);
void verifyPlacement(const Plan &plan, const RankPlan &rank);
void verifyRankCheckpoint(const Plan &plan, const RankPlan &rank);

/// Checks that the layout suits the array and is in normal form.
void verifyLayout(DType dtype, std::span<const int64_t> shape,
                  const Layout &layout);

struct StateBuffers {
  std::string_view name;
  BufferId input, output;
};

/// The rank's declarations must have been verified.
std::vector<StateBuffers> buffersOfStates(const RankPlan &rank);

/// Returns the buffer that `id` names, or throws an Error if there is none.
const Buffer &checkedBuffer(const RankPlan &rank, BufferId id);

} // namespace dagplan::format
