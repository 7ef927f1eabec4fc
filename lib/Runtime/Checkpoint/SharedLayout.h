// Declares the checkpoint layout that the ranks of a running job derive
// together. No single rank's plan can tell it, because ranks may have been
// planned apart.

#pragma once

#include "Participants.h"

namespace dagplan::checkpoint {

struct SharedLayout {
  format::JobLayout layout;
  std::string graphHash, planHash;
  std::vector<LocalRank> ranks;
  /// These say whether any rank has an array with global rows, and whether any
  /// has one with a distribution of either kind.
  bool hasRows = false, isDistributed = false;
};

/// This call is collective. It throws an Error with every reason if the job
/// cannot be checkpointed.
SharedLayout agreeOnLayout(const ObservedProcesses &processes, JobArrays &job);

} // namespace dagplan::checkpoint
