// The part that the fuzzers of graphs and of expressions share.

#pragma once

#include "dagplan/Compiler/Pipeline/LoadedModule.h"

namespace dagplan::fuzz {

/// Plans an imported graph, with options that follow from `input`. Its IR must
/// parse again as it prints, and its plan must load.
void tryPlanning(LoadedModule &loaded, std::string_view input);

} // namespace dagplan::fuzz
