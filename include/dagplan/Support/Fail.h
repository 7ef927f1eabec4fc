// Builds messages from strings and integers, and throws them as Errors.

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

template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::string text;
  (appendPart(text, parts), ...);
  return text;
}

template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts &...parts) {
  throw Error(concat(parts...));
}

/// Returns `action()`, and puts `where()` and a colon before any Error that it
/// throws. `where` is called only then, so it may be slow.
auto withErrorContext(auto where, auto action) {
  try {
    return action();
  } catch (const Error &error) {
    fail(where(), ": ", error.what());
  }
}

} // namespace dagplan
