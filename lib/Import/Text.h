#pragma once

#include <string>

namespace dagplan::importer {

/// A text file as UTF-8 with no byte order mark. The file may be gzipped, and
/// may be UTF-16 with a mark. An Error's text does not repeat the path.
std::string readText(const std::string &path);

} // namespace dagplan::importer
