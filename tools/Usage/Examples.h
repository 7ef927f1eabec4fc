#pragma once

#include <span>
#include <string_view>

namespace dagplan {

struct Example {
  /// Whose help shows it: "checkpoint verify", or "" for the program's own.
  std::string_view command;
  std::string_view purpose;
  /// "@" stands for the program.
  std::string_view line;
  bool needsCompiler = false;
};

std::span<const Example> examples();

} // namespace dagplan
