// Declares the flags of `dagplan explain` and `dagplan diff`, and checks how
// they combine.

#include "ExplainFlags.h"

#include "Commands.h"

#include <CLI/CLI.hpp>

#include <filesystem>

namespace dagplan {
namespace {

/// Adds what both commands take. A graph is planned as `plan` would do it.
void addCommonOptions(CLI::App &command,
                      const std::shared_ptr<ExplainOptions> &options,
                      void (*run)(const ExplainOptions &)) {
  command.add_option("--top", options->top, "The most rows of a list")
      ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""))
      ->capture_default_str();
  auto own = std::ssize(command.get_options());
  addSizeFlag(command, options->graph);
  addPlanFlags(command, options->plan, OptionScope::Plan);
  std::vector<CLI::Option *> planning = command.get_options();
  planning.erase(planning.begin(), planning.begin() + own);
  for (CLI::Option *option : planning)
    option->group("Options for a graph");
  command.callback([=] {
    for (const CLI::Option *option : planning)
      if (option->count() > 0)
        options->planningOption = option->get_name();
    run(*options);
  });
}

void addExplainCommand(CLI::App &app) {
  auto options = std::make_shared<ExplainOptions>();
  CLI::App &command = *app.add_subcommand(
      "explain", "Show where a step's time and memory go, and why");
  command
      .add_option("plan", options->graph.paths,
                  "A plan's folder, or a graph to plan first")
      ->required();
  CLI::Option *node =
      command
          .add_option("--node", options->node,
                      "What became of a node: its id, its label, or FILE:LINE")
          ->type_name("ID");
  command
      .add_option("--html", options->html, "Write a page that works offline")
      ->type_name("FILE");
  command
      .add_option("--dot", options->dot,
                  "Write a drawing for Graphviz; - is standard output")
      ->type_name("FILE");
  command
      .add_option("--profile", options->profile,
                  "Use the times that `run --profile --json` printed")
      ->type_name("FILE");
  command
      .add_option("--rank", options->ranks,
                  "The ranks to show, such as 0,3 (default: the costliest)")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag("--json", options->json, "Print one JSON object")
      ->excludes(node);
  addCommonOptions(command, options, [](const ExplainOptions &chosen) {
    if ((chosen.json || chosen.node) + (chosen.html == "-") +
            (chosen.dot == "-") >
        1)
      throw CLI::ValidationError("-",
                                 "standard output can take only one report");
    auto resolve = [](const std::string &file) {
      return weakly_canonical(std::filesystem::absolute(file));
    };
    if (chosen.html && chosen.dot &&
        resolve(*chosen.html) == resolve(*chosen.dot))
      throw CLI::ValidationError("--dot", "it names the file of --html");
    explainCommand(chosen);
  });
}

void addDiffCommand(CLI::App &app) {
  auto options = std::make_shared<ExplainOptions>();
  CLI::App &command = *app.add_subcommand(
      "diff", "Compare the work, memory and messages of two plans");
  command
      .add_option("plans", options->graph.paths,
                  "A and B: each a plan's folder, or a graph to plan first")
      ->required()
      ->expected(2);
  addCommonOptions(command, options, diffCommand);
}

} // namespace

void addExplainCommands(CLI::App &app) {
  addExplainCommand(app);
  addDiffCommand(app);
}

} // namespace dagplan
