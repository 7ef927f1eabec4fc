// Writes the files that lie beside plan.json and the kernels in a plan's
// folder.

#pragma once

#include "dagplan/Dialect/Plan/Translate.h"

#include <filesystem>

namespace dagplan::emit {

/// Writes each rank's file of constants, and names it in the plan. Throws an
/// Error if a file cannot be written.
void writeConstants(plan::Translation &translation,
                    const std::filesystem::path &folder);

/// Writes what only `dagplan explain` reads. plan.json must be there already.
void writeNotes(const plan::Translation &translation,
                const std::filesystem::path &folder);

} // namespace dagplan::emit
