// Turns each row of the table of planning options into a flag of CLI11.

#include "PlanFlags.h"

#include "Usage/Usage.h"
#include "dagplan/Support/Error.h"

#include <CLI/CLI.hpp>

namespace dagplan {
namespace {

using Texts = std::vector<std::string>;

/// Reports an Error of `action` as bad usage, for which a command exits with 2.
void asUsage(auto action) try { action(); } catch (const Error &error) {
  throw CLI::ValidationError(error.what());
}

CLI::Option *addFlag(CLI::App &command, const PlanOption &row,
                     PlanOptions &options) {
  std::string flag = "--" + row.name;
  auto set = [&](const OptionValue &value) {
    asUsage([&] { row.set(options, value); });
  };
  if (row.kind == PlanOption::Kind::Flag)
    return command.add_option_function<bool>(flag, set, row.help)
        ->expected(0)
        ->take_last()
        ->type_name("");
  if (row.kind == PlanOption::Kind::Texts)
    return command.add_option_function<Texts>(
        flag, [=](const Texts &texts) { std::ranges::for_each(texts, set); },
        row.help);
  if (row.rules.least)
    return command.add_option_function<int64_t>(flag, set, row.help)
        ->default_str(row.defaultText)
        ->check([&](std::string text) {
          std::string fault = CLI::Range(*row.rules.least, INT64_MAX)(text);
          return fault.empty() ? fault : row.rules.cause + fault;
        });
  CLI::Option *option =
      command.add_option_function<std::string>(flag, set, row.help);
  if (row.kind == PlanOption::Kind::Text)
    option->default_str(row.defaultText);
  return row.choices.empty() ? option : option->check(oneOf(row.choices));
}

} // namespace

void addSizeFlag(CLI::App &command, GraphOptions &graph) {
  command
      .add_option_function<Texts>(
          "--size",
          [&](const Texts &texts) {
            for (const std::string &text : texts)
              asUsage([&] { graph.parseSize(text); });
          },
          "Fix a size parameter")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

void addPlanFlags(CLI::App &command, PlanOptions &options, OptionScope scope) {
  for (const PlanOption &row : optionTable()) {
    if (row.scope > scope)
      continue;
    CLI::Option *option = addFlag(command, row, options);
    if (!row.rules.valueName.empty())
      option->type_name(row.rules.valueName);
  }
}

} // namespace dagplan
