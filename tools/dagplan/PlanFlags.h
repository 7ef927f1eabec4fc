// Adds the flags that describe a graph and its planning to a command.

#pragma once

#include "dagplan/Compiler/Pipeline/Options.h"

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
} // namespace CLI

namespace dagplan {

void addSizeFlag(CLI::App &command, GraphOptions &graph);

/// Adds a flag for each row of the table of options that `scope` includes.
void addPlanFlags(CLI::App &command, PlanOptions &options, OptionScope scope);

} // namespace dagplan
