// Declares the table of examples that the commands' help shows.

#pragma once

#include <span>
#include <string_view>

namespace dagplan {

struct Example {
  /// The subcommand whose help shows the example, such as "checkpoint verify".
  /// It is empty for the program's own help.
  std::string_view command;
  std::string_view purpose;
  /// "@" stands for the program.
  std::string_view line;
  bool needsCompiler = false;
};

std::span<const Example> examples();

} // namespace dagplan
