#pragma once

#include <string>

/// JSON output for files that should not pay for nlohmann's header.
namespace dagplan {

/// A JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string quoteJson(std::string_view text);

} // namespace dagplan
