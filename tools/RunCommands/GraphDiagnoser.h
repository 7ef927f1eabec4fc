// Connects the check of `dagplan run` with the graphs that a plan has kept.

#pragma once

#include "RunCommands.h"
#include "dagplan/Runtime/Core/Job.h"
#include "dagplan/Runtime/Status/Monitor.h"

namespace dagplan {

/// Reads the graphs of the job's ranks from `folders` now, because the folders
/// may be gone or replaced when a step fails. `monitor` must outlive the job's
/// steps.
runtime::Diagnoser makeDiagnoser(const runtime::Job &job,
                                 std::span<const std::filesystem::path> folders,
                                 const GraphPlanner &planner,
                                 status::Monitor &monitor);

} // namespace dagplan
