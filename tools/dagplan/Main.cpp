#include "Commands.h"

#include "dagplan/RunCommands/RunCommands.h"

#include <CLI/CLI.hpp>
#include <charconv>

namespace dagplan {
namespace {

void parseSize(const std::string &text, std::map<std::string, int64_t> &sizes) {
  size_t equals = text.rfind('=');
  const char *end = text.data() + text.size();
  int64_t value = 0;
  auto [stop, error] = std::from_chars(text.data() + (equals + 1), end, value);
  if (equals == std::string::npos || error != std::errc() || stop != end)
    throw CLI::ValidationError("--size", "expected NAME=INTEGER, not " + text);
  if (!sizes.emplace(text.substr(0, equals), value).second)
    throw CLI::ValidationError("--size", text + " repeats a name");
}

void addSizeOption(CLI::App &command, GraphOptions &graph) {
  command
      .add_option_function<std::vector<std::string>>(
          "--size",
          [&graph](const std::vector<std::string> &texts) {
            for (const std::string &text : texts)
              parseSize(text, graph.sizes);
          },
          "Fix a size parameter")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

void addGraphOptions(CLI::App &command, GraphOptions &graph) {
  command
      .add_option("graph", graph.paths,
                  "Graph files (.json, .json.gz), a folder of them, or a .mlir")
      ->required();
  addSizeOption(command, graph);
}

void addImportCommand(CLI::App &app) {
  auto options = std::make_shared<ImportOptions>();
  CLI::App &command =
      *app.add_subcommand("import", "Write a graph in the dag dialect");
  addGraphOptions(command, options->graph);
  command.add_option("-o,--output", options->output,
                     "The .mlir file; by default, standard output");
  command.callback([options] { importCommand(*options); });
}

void addAnalyzeCommand(CLI::App &app) {
  auto options = std::make_shared<AnalyzeOptions>();
  CLI::App &command = *app.add_subcommand(
      "analyze", "List the nodes that are materialized, and why");
  addGraphOptions(command, options->graph);
  command
      .add_option("--strategy", options->strategy,
                  "What to store beyond the nodes that must be in memory")
      ->check(CLI::IsMember({"none", "mpms", "auto"}))
      ->capture_default_str();
  command.add_flag("--no-outputs", options->withoutOutputs,
                   "Leave out nodes that are stored only as outputs");
  command.add_flag("--json", options->json, "Print one JSON object");
  command.callback([options] { analyzeCommand(*options); });
}

void addPlanningOptions(CLI::App &command, PlanOptions &options) {
  command
      .add_option("--strategy", options.strategy,
                  "mpms stores at least pytato's nodes; otherwise a cost model "
                  "adds to those that must be in memory")
      ->check(CLI::IsMember({"auto", "mpms", "none"}))
      ->capture_default_str();
  command
      .add_option("--partition", options.partition,
                  "How to cut a step at its messages")
      ->check(CLI::IsMember({"overlap", "pytato"}))
      ->capture_default_str();
  command
      .add_option("--cpu", options.cpu,
                  "The processor to compile for, such as x86-64-v3 or znver3")
      ->capture_default_str();
  command
      .add_option("--coalesce-bytes", options.coalesceBytes,
                  "The most bytes of a combined message; 0 combines nothing")
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""))
      ->capture_default_str();
  command
      .add_option("--relay-fanout", options.relayFanout,
                  "Spread an array for many ranks along a tree of this degree")
      ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""));
  command
      .add_option(
          "--memory-budget", options.memoryBudget,
          "The most scratch memory for a rank; values are recomputed to fit")
      ->type_name("BYTES")
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""));
  command.add_flag("--no-cache", options.noCache,
                   "Neither read nor write compiled kernels");
}

void addPlanCommand(CLI::App &app) {
  auto options = std::make_shared<PlanCommandOptions>();
  CLI::App &command =
      *app.add_subcommand("plan", "Compile a graph into a plan");
  addGraphOptions(command, options->graph);
  command.add_option("-o,--output", options->output, "The plan's folder")
      ->required();
  command
      .add_option("--target", options->plan.target,
                  "With none, no kernels are compiled")
      ->check(CLI::IsMember({"cpu", "none"}))
      ->capture_default_str();
  addPlanningOptions(command, options->plan);
  CLI::Option *apart =
      command.add_flag("--apart", options->plan.apart,
                       "Plan one rank without the graphs of its peers");
  command
      .add_option("--summaries", options->plan.summaries,
                  "The other ranks' plans, made apart, to level messages by")
      ->type_name("PLAN")
      ->needs(apart);
  command.add_flag("--json", options->json, "Print one JSON object");
  command.callback([options] { planCommand(*options); });
}

GraphPlanner plannerForRun() {
  auto options = std::make_shared<PlanCommandOptions>();
  return {[options](CLI::App &command) {
            addSizeOption(command, options->graph);
            addPlanningOptions(command, options->plan);
          },
          [options](const std::vector<std::string> &paths,
                    const std::filesystem::path &folder) {
            options->graph.paths = paths;
            options->output = folder;
            planQuietly(*options);
          }};
}

} // namespace
} // namespace dagplan

int main(int argc, char **argv) try {
  CLI::App app("Plans and runs array programs", "dagplan");
  app.require_subcommand(1);
  dagplan::addImportCommand(app);
  dagplan::addAnalyzeCommand(app);
  dagplan::addPlanCommand(app);
  dagplan::addRunCommand(app, dagplan::plannerForRun());
  dagplan::addVerifyCommand(app);
  return dagplan::runCommandLine(app, argc, argv);
} catch (const std::exception &error) {
  std::cerr << "error: " << error.what() << "\n";
  return 1;
}
