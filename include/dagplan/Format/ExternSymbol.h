// How the compiler names external C kernels, so that status reports can turn a
// symbol back into the name that the graph gave it.

#pragma once

#include <string_view>

namespace dagplan::format {

/// The symbol of an external C kernel is this and then its name in the graph.
constexpr std::string_view externSymbolPrefix = "dagplan_calls_";

} // namespace dagplan::format
