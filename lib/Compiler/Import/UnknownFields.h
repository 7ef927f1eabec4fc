// Reports the fields of a graph that the importer does not read.

#pragma once

#include "Fields.h"

#include <map>

namespace dagplan::importer {

/// Maps the text of each warning to the first place that caused it.
using Warnings = std::map<std::string, mlir::Location>;

/// Users may keep fields of their own in a graph, so an unknown field is only a
/// warning. A misspelling that would change the computed values throws a
/// LocatedError. Malformed parts of the graph are left for the importer to
/// refuse.
void noteUnknownFields(const Fields &graph, mlir::Location origin,
                       Warnings &warnings);

} // namespace dagplan::importer
