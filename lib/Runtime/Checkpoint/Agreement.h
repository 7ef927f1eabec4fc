#pragma once

#include "Participants.h"

namespace dagplan::checkpoint {

/// What the ranks of a running job derive together. No rank's plan alone can
/// tell it, since ranks may have been planned apart.
struct Agreement {
  format::JobLayout layout;
  std::string graphHash, planHash;
  std::vector<LocalRank> ranks;
};

/// Throws an Error with every reason if the job cannot be checkpointed.
Agreement agreeOnLayout(const ObservedProcesses &processes, runtime::Job &job);

} // namespace dagplan::checkpoint
