// Declares the functions that fill the extension module `_core`, and the handle
// that two of them share.

#pragma once

#include "Glue.h"
#include "dagplan-c/Monitor.h"

namespace dagplan::python {

struct Monitor {
  Handle<DagplanMonitor, dagplanMonitorDestroy> handle;
};

void bindGpuArrays(nb::module_ &module);
void bindJob(nb::module_ &module);
void bindCheckpoints(nb::module_ &module);
void bindCheckpointer(nb::module_ &module);
void bindMonitor(nb::module_ &module);
void bindPlacement(nb::module_ &module);

} // namespace dagplan::python
