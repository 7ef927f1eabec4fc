#pragma once

#include "KernelTable.h"
#include "Runtime/Core/Engine.h"
#include "Team.h"
#include "dagplan/Runtime/Core/Job.h"

namespace dagplan::runtime {

/// What an engine is made from. All but the folder and the options outlive it.
struct EngineParts {
  const format::PlanFolder &folder;
  const KernelTable &kernels;
  Team &team;
  Transport &transport;
  const JobOptions &options;
};

/// For a CPU plan. If it `borrowsArena`, that is the team's.
std::unique_ptr<Engine> makeHostEngine(const format::RankPlan &plan,
                                       const EngineParts &parts,
                                       bool borrowsArena);

} // namespace dagplan::runtime
