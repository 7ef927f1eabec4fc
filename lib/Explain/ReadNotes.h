// Adds to a report the labels, source lines and reasons that the planner wrote
// beside the plan.

#pragma once

#include "dagplan/Explain/Report.h"

namespace dagplan::report {

/// Does nothing if `folder` has no notes. Each rank must already have an entry
/// for every buffer, action and launch.
void readNotes(Report &report, const std::filesystem::path &folder);

} // namespace dagplan::report
