// Makes a report from a graph, which tells more than its plan alone does.

#pragma once

#include "dagplan/Compiler/Pipeline/Options.h"
#include "dagplan/Explain/Report.h"

namespace dagplan::report {

/// Plans the graph, and follows each of its nodes through the passes. For a CPU
/// it compiles no kernels. Throws an Error.
Report reportOnGraph(const GraphOptions &graph, PlanOptions options);

} // namespace dagplan::report
