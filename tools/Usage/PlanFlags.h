#pragma once

#include "dagplan/Compiler/Pipeline/Options.h"

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
} // namespace CLI

/// How the options of planning are spelled, for the commands and the C API.
namespace dagplan {

void addSizeOption(CLI::App &command, GraphOptions &graph);
void addTargetOption(CLI::App &command, PlanOptions &options);
void addCompilingOptions(CLI::App &command, PlanOptions &options);
/// With those of compiling.
void addPlanningOptions(CLI::App &command, PlanOptions &options);

/// Reads all of the above, or throws a std::runtime_error.
void parsePlanFlags(std::vector<std::string> words, GraphOptions &graph,
                    PlanOptions &options);

} // namespace dagplan
