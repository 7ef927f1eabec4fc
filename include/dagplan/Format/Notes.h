#pragma once

#include <string_view>

namespace dagplan::format {

/// Source lines and reasons. No run reads them and no hash covers them, so
/// moving a line of a program changes neither its plan nor its checkpoints.
constexpr std::string_view notesFile = "notes.plan.json";
constexpr int notesVersion = 1;

} // namespace dagplan::format
