#pragma once

#include "PlanFlags.h"

namespace dagplan {

/// `explain` and `diff`.
void addExplainCommands(CLI::App &app);

} // namespace dagplan
