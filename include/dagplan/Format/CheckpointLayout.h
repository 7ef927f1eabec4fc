#pragma once

#include "dagplan/Format/Plan.h"

/// Derives checkpoint layouts. The compiler and the loader run the same code.
namespace dagplan::format {

/// Throws an Error unless the state's declaration suits its dtype and shape.
void verifyStateLayout(const StateLayout &state);
void verifyContract(const Contract &contract);

/// `rank.checkpoint`, with the states' places, the uncovered buffers and the
/// declared roles taken from the rest of `rank`.
RankCheckpoint placeStates(const RankPlan &rank);

/// Sets the roles and fingerprints of placed ranks. They are a whole job in
/// order, or else the one rank `apartRank`, whose sends are then all taken to
/// reach a state. Throws a `state_overlap` Error.
JobCheckpoint deriveCheckpoint(std::span<RankCheckpoint> ranks,
                               std::optional<int64_t> apartRank = std::nullopt);

/// Both, for all the ranks that belong to the header `plan`. Fills `derived`.
JobCheckpoint deriveFromPlans(const Plan &plan, std::span<const RankPlan> ranks,
                              std::vector<RankCheckpoint> &derived);

/// Equal structs give equal JSON.
std::string printCheckpoint(const RankCheckpoint &rank);
std::string printCheckpoint(const JobCheckpoint &job);
RankCheckpoint parseRankCheckpoint(std::string_view text);
JobCheckpoint parseJobCheckpoint(std::string_view text);

/// One line for each, indented.
std::string describeReasons(std::span<const CheckpointReason> reasons);

} // namespace dagplan::format
