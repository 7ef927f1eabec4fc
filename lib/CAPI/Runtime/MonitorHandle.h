// Defines the monitor of the C API, which checkpointers report to as well.

#pragma once

#include "dagplan/Runtime/Status/ProgramMonitor.h"

struct DagplanMonitor {
  std::shared_ptr<dagplan::status::ProgramMonitor> program;
  std::string report;
};
