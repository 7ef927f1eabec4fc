// Imports the list of nodes of a rank or a function.

#pragma once

#include "Fields.h"
#include "GraphFile.h"

namespace dagplan::importer {

/// Fills the region of a rank or function from the `nodes` and `outputs` of
/// `graph`, in topological order.
void importBody(GraphFile &file, const Fields &graph, mlir::Region &region);

} // namespace dagplan::importer
