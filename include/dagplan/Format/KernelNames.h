// The names and symbols of kernels that the compiler gives and the reports
// know.

#pragma once

#include <string_view>

namespace dagplan::format {

/// The symbol of an external C kernel is this and then its name in the graph.
constexpr std::string_view externSymbolPrefix = "dagplan_calls_";

/// These kernels only move a tile's data, for the others of their group.
constexpr std::string_view loadRowsName = "load rows",
                           storeRowsName = "store rows",
                           prefetchName = "prefetch";

} // namespace dagplan::format
