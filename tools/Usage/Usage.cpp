// Adds examples to CLI11's help, and suggests corrections for bad usage.

#include "Usage.h"

#include "Examples.h"
#include "dagplan/Support/Spelling.h"
#include "dagplan/Support/Wording.h"

#include <CLI/CLI.hpp>

namespace dagplan {
namespace {

constexpr auto all = [](const auto *) { return true; };

void addExamples(CLI::App &command, const std::string &program,
                 const std::string &path, bool hasCompiler) {
  std::string text = "Examples:";
  for (const Example &example : examples())
    if (example.command == path && (hasCompiler || !example.needsCompiler)) {
      std::string line(example.line);
      text += concat("\n  # ", example.purpose, "\n  ",
                     line.replace(line.find('@'), 1, program));
    }
  command.footer(text);
  for (CLI::App *inner : command.get_subcommands(all))
    addExamples(*inner, program,
                concat(path, path.empty() ? "" : " ", inner->get_name()),
                hasCompiler);
}

std::string describeUnknownOption(const CLI::App &command,
                                  const std::string &word) {
  std::string name = word.substr(0, word.find('='));
  Spelling spelling(name);
  for (const CLI::Option *option : command.get_options())
    for (const std::string &known : option->get_lnames())
      spelling.consider("--" + known);
  return concat("unknown option '", name, "'", spelling.didYouMean());
}

} // namespace

void addVersionAndExamples(CLI::App &app) {
  app.set_version_flag("--version", app.get_name() + " " DAGPLAN_VERSION,
                       "Print the version and exit");
  addExamples(app, app.get_name(), "",
              std::ranges::count(commandsOf(app), "plan") > 0);
}

CLI::Validator oneOf(const std::vector<std::string> &choices) {
  return {[choices](const std::string &word) {
            return std::ranges::count(choices, word) > 0
                       ? ""
                       : concat("expected one of ", joined(choices), ", not '",
                                word, "'", didYouMean(word, choices));
          },
          concat("{", joined(choices, ","), "}")};
}

std::vector<std::string> commandsOf(const CLI::App &app) {
  std::vector<std::string> names;
  for (const CLI::App *command : app.get_subcommands(all))
    names.push_back(command->get_name());
  return names;
}

std::string enteredCommand(const CLI::App &app) {
  std::vector<CLI::App *> entered = app.get_subcommands();
  return app.get_name() +
         (entered.empty() ? "" : " " + enteredCommand(*entered.front()));
}

std::string describeBadUsage(const CLI::App &app, const std::string &message) {
  std::vector<std::string> commands = commandsOf(app);
  for (const std::string &word : app.remaining()) {
    if (word == "--")
      break;
    if (word.starts_with('-'))
      return describeUnknownOption(app, word);
    if (!commands.empty())
      return concat("unknown command '", word, "'", didYouMean(word, commands));
  }
  if (!app.get_subcommands().empty())
    return describeBadUsage(*app.get_subcommands().front(), message);
  return commands.empty() ? message : "expected a command: " + joined(commands);
}

} // namespace dagplan
