// What a job's processes do together about the check of results.

#pragma once

#include "Vote.h"
#include "dagplan/Format/Plan.h"
#include "dagplan/Runtime/Core/FailedStep.h"

namespace dagplan::runtime {

/// Returns the vote that must follow each step, or null if the job has no check
/// or no messages between processes. Throws an Error unless all processes have
/// the same `mode`. The call is collective.
std::unique_ptr<Vote> agreeOnCheck(Communicator &communicator,
                                   const format::RankPlan &plan,
                                   CheckMode mode);

/// Throws a NotFiniteError, unless `diagnoser` finds no fault. Without one, or
/// if it fails, the error names the first bad element of a result.
///
/// `quietSeconds` is how much longer the job may search before it tells the
/// user why it is slow. Each search reduces it.
void reportFailedStep(const FailedStep &step, const Diagnoser &diagnoser,
                      double &quietSeconds);

} // namespace dagplan::runtime
