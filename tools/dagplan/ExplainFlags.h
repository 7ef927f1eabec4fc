// Adds the subcommands `explain` and `diff` to the command line.

#pragma once

#include "PlanFlags.h"

namespace dagplan {

void addExplainCommands(CLI::App &app);

} // namespace dagplan
