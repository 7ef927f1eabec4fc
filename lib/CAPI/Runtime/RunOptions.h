// Defines the options that runs and checkpointers of the C API share.

#pragma once

#include "dagplan/Runtime/Checkpoint/Checkpointer.h"

struct DagplanRunOptions {
  dagplan::checkpoint::Options run;
  std::filesystem::path statusFolder;
  bool stopsOnSignal = false;
};
