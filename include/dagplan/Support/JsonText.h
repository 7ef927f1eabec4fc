// About to be deleted: use toJson of Json.h instead.
#pragma once
#include "dagplan/Support/Json.h"
namespace dagplan {
inline std::string quoteJson(std::string_view text) { return toJson(text); }
} // namespace dagplan
