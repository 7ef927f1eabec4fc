#pragma once

#include "RunCommands.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"

/// The checkpoint flags of `run`, and the work of `dagplan checkpoint`.
namespace dagplan {

void addCheckpointOptions(CLI::App &run, checkpoint::Options &options);

/// These print to stdout, and throw an Error for what is damaged.
void inspectCommand(const std::string &path, bool json);
void verifyCheckpointsCommand(const std::string &path);
void layoutCommand(const std::string &plan, uint64_t step, bool json);

} // namespace dagplan
