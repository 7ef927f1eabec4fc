// Defines the structs that dagplan-c/Job.h leaves opaque.

#pragma once

#include "CAPI/Boundary.h"
#include "dagplan-c/Job.h"
#include "dagplan/Runtime/Core/Job.h"

struct DagplanJobOptions {
  dagplan::runtime::JobOptions job{.sharesMemory = true};
  std::shared_ptr<dagplan::runtime::Communicator> peers;
};

struct DagplanRank {
  dagplan::runtime::Rank *rank;
};

struct DagplanJob {
  /// The options keep the communicator alive for `job`.
  DagplanJobOptions options;
  /// A monitor that follows the job has given it this.
  std::unique_ptr<dagplan::runtime::RankObserver> observer;
  std::unique_ptr<dagplan::runtime::Job> job;
  std::vector<DagplanRank> ranks;
  std::optional<dagplan::runtime::Peaks> peaks;
  std::string report;
  /// This numbers the job among those of its communicator, alike on all ranks.
  int64_t number = 0;
  bool isAbandoned = false;
};
