// Declares the checkpoint flags of `dagplan run`, and the work of `dagplan
// checkpoint`.

#pragma once

#include "RunCommands.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"

namespace dagplan {

void addCheckpointOptions(CLI::App &run, checkpoint::Options &options);

/// These print to stdout, and throw an Error if a file is damaged.
void inspectCommand(const std::string &path, bool asJson);
void verifyCheckpointsCommand(const std::string &path);
void layoutCommand(const std::string &plan, uint64_t step, bool asJson);

} // namespace dagplan
