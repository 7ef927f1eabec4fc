// Derives checkpoint layouts from plans. The compiler and the loader run the
// same code, so the loader can tell whether a stored layout is right.

#pragma once

#include "dagplan/Format/Plan.h"

namespace dagplan::format {

/// Throws an Error unless the state's declaration suits its dtype and shape.
void verifyStateLayout(const StateLayout &state);
/// Throws an Error unless an array of `shape` can be spread in that way.
void verifyDistribution(const Distribution &distribution,
                        std::span<const int64_t> shape);
void verifyContract(const Contract &contract);

/// Returns `rank.checkpoint`, with the states' places, the uncovered buffers
/// and the declared roles taken from the rest of `rank`.
RankCheckpoint placeStates(const RankPlan &rank);

/// Sets the roles and fingerprints of placed ranks. They are a whole job in
/// order, or else the one rank `apartRank`, whose sends are then all taken to
/// reach a state. Throws a `state_overlap` Error.
JobCheckpoint deriveCheckpoint(std::span<RankCheckpoint> ranks,
                               std::optional<int64_t> apartRank = std::nullopt);

/// Runs the two functions above on all the ranks that belong to the header
/// `plan`, and appends their layouts to `derived`.
JobCheckpoint deriveFromPlans(const Plan &plan, std::span<const RankPlan> ranks,
                              std::vector<RankCheckpoint> &derived);

/// Each returns the hash of all fields but the one that stores that hash.
std::string fingerprintOf(RankCheckpoint rank);
std::string fingerprintOf(JobLayout layout);

/// Equal structs give equal JSON.
std::string printCheckpoint(const RankCheckpoint &rank);
std::string printCheckpoint(const JobCheckpoint &job);
RankCheckpoint parseRankCheckpoint(std::string_view text);
JobCheckpoint parseJobCheckpoint(std::string_view text);

/// Returns an indented line for each reason.
std::string describeReasons(std::span<const CheckpointReason> reasons);

} // namespace dagplan::format
