#pragma once

#include "dagplan/Explain/Report.h"

namespace dagplan::report {

/// Fills in what the notes in `folder` say, if it has any. Each rank has its
/// facts for every buffer, action and launch already.
void readNotes(Report &report, const std::filesystem::path &folder);

} // namespace dagplan::report
