#pragma once

#include "Fields.h"

#include <map>

namespace dagplan::importer {

/// Warnings by their text, each with the first place that earned it.
using Warnings = std::map<std::string, mlir::Location>;

/// Users keep fields of their own in a graph, so one that nothing reads earns
/// only a warning. But a misspelling that would change values is a
/// LocatedError. Parts of the graph that are malformed are left for the
/// importer to refuse.
void noteUnknownFields(const Fields &graph, mlir::Location origin,
                       Warnings &warnings);

} // namespace dagplan::importer
