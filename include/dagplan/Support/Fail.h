#pragma once

#include "dagplan/Support/Error.h"

#include <concepts>
#include <string>
#include <string_view>

namespace dagplan {

inline void appendPart(std::string &text, std::string_view part) {
  text += part;
}
void appendPart(std::string &text, std::integral auto part) {
  text += std::to_string(part);
}

/// Joins strings and integers.
template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::string text;
  (appendPart(text, parts), ...);
  return text;
}

/// Throws an Error made of strings and integers.
template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts &...parts) {
  throw Error(concat(parts...));
}

} // namespace dagplan
