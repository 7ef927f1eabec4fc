// Reads a graph file into memory, within a limit on its size.

#pragma once

#include <string>

namespace dagplan::importer {

/// Returns the file's bytes, decompressed if it is gzipped. The text of an
/// Error leaves the path for the caller to add.
std::string readText(const std::string &path);

} // namespace dagplan::importer
