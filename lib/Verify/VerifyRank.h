#pragma once

#include "dagplan/Format/Accesses.h"
#include "dagplan/Verify/Verify.h"

/// The stages of `verifyRank`. Each relies on those before it.
namespace dagplan::format {

/// Buffers, inputs, outputs and states.
void verifyDeclarations(const RankPlan &rank);

/// Transfer records, and the messages that are made of them.
void verifyMessages(const RankPlan &rank);

/// Each action alone: its ids, and the spaces and shapes of its buffers.
void verifyActions(const Plan &plan, const RankPlan &rank);

/// What is sent as staged is staged, and nothing disturbs a message in flight.
void verifyStaging(const RankPlan &rank);

/// Nothing is read before it is written, and no two live buffers overlap.
void verifyMemory(const RankPlan &rank);

/// A CUDA plan's target and kernels, and that no other plan has such.
void verifyCudaHeader(const Plan &plan);
/// The groups of a CUDA plan, and that it sends only bytes that the host has.
void verifyCudaRank(const Plan &plan, const RankPlan &rank);

/// Runs are those of their specs and lie on their owners' pages, and shares
/// cover their groups.
void verifyPlacement(const Plan &plan, const RankPlan &rank);

/// The layout suits the array and is in normal form.
void verifyLayout(DType dtype, std::span<const int64_t> shape,
                  const Layout &layout);

/// The buffer that `id` names; any other id is an Error.
const Buffer &checkedBuffer(const RankPlan &rank, BufferId id);

} // namespace dagplan::format
