#pragma once

#include "Usage/PlanFlags.h"

namespace dagplan {

/// `explain` and `diff`.
void addExplainCommands(CLI::App &app);

} // namespace dagplan
