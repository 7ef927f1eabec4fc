// Words lists and counts for messages and reports.

#pragma once

#include "dagplan/Support/Fail.h"

namespace dagplan {

/// Joins strings or integers.
std::string joined(const auto &items, std::string_view separator = ", ") {
  std::string text;
  for (size_t k = 0; const auto &item : items)
    text += concat(k++ > 0 ? separator : "", item);
  return text;
}

/// Returns a text such as "1 group" or "2 groups".
inline std::string counted(int64_t count, std::string_view noun,
                           std::string_view plural = "") {
  if (count != 1 && !plural.empty())
    return concat(count, " ", plural);
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

} // namespace dagplan
