// Splits the texts that ranks exchange into lines and fields.

#pragma once

#include <string_view>
#include <vector>

namespace dagplan::format {

/// Returns the pieces of `text`, each of which is followed by `terminator`.
inline std::vector<std::string_view> splitTerminated(std::string_view text,
                                                     char terminator) {
  std::vector<std::string_view> pieces;
  for (size_t end = text.find(terminator); end != std::string_view::npos;
       end = text.find(terminator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  return pieces;
}

} // namespace dagplan::format
