#pragma once

#include <string>

namespace dagplan::importer {

/// The bytes of a file, gzipped or not. An Error's text does not repeat the
/// path.
std::string readText(const std::string &path);

} // namespace dagplan::importer
