// Declares the functions that fill the extension module `_core`.

#pragma once

#include "Glue.h"

namespace dagplan::python {

void bindJob(nb::module_ &module);
void bindCheckpoints(nb::module_ &module);
void bindCheckpointer(nb::module_ &module);
void bindMonitor(nb::module_ &module);
void bindPlacement(nb::module_ &module);

} // namespace dagplan::python
