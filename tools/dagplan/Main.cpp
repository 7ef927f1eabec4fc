// Assembles the `dagplan` command line from the compiler's subcommands and the
// runtime's.

#include "Commands.h"
#include "ExplainFlags.h"
#include "PlanFlags.h"

#include "RunCommands/RunCommands.h"
#include "Usage/Usage.h"

#include <CLI/CLI.hpp>

namespace dagplan {
namespace {

void addGraphOptions(CLI::App &command, GraphOptions &graph) {
  command
      .add_option("graph", graph.paths,
                  "Graph files (.json, .json.gz), a folder of them, or a .mlir")
      ->required();
  addSizeFlag(command, graph);
}

void addImportCommand(CLI::App &app) {
  auto options = std::make_shared<ImportOptions>();
  CLI::App &command =
      *app.add_subcommand("import", "Write a graph in the dag dialect");
  addGraphOptions(command, options->graph);
  command.add_option(
      "-o,--output", options->output,
      "The .mlir file, or .mlirbc for bytecode; by default, standard output");
  command.callback([options] { importCommand(*options); });
}

void addAnalyzeCommand(CLI::App &app) {
  auto options = std::make_shared<AnalyzeOptions>();
  CLI::App &command = *app.add_subcommand(
      "analyze", "List the nodes that are materialized, and why");
  addGraphOptions(command, options->graph);
  command
      .add_option_function<std::string>(
          "--strategy",
          [options](const std::string &text) {
            findOption("strategy", OptionScope::Plan).set(options->plan, text);
          },
          "What to store beyond the nodes that must be in memory")
      ->check(oneOf({"none", "mpms", "auto"}))
      ->default_str("none");
  command.add_flag("--no-outputs", options->withoutOutputs,
                   "Leave out nodes that are stored only as outputs");
  command.add_flag("--json", options->json, "Print one JSON object");
  command.callback([options] { analyzeCommand(*options); });
}

void addPlanCommand(CLI::App &app) {
  auto options = std::make_shared<PlanCommandOptions>();
  CLI::App &command =
      *app.add_subcommand("plan", "Compile a graph into a plan");
  addGraphOptions(command, options->graph);
  command.add_option("-o,--output", options->output, "The plan's folder")
      ->required();
  addPlanFlags(command, options->plan, OptionScope::Apart);
  command.get_option("--summaries")->needs("--apart");
  command
      .add_option("--threads", options->graph.threads,
                  "Threads that plan (default: all cores)")
      ->check(CLI::Range(1, 4096).description(""));
  command.add_flag("--json", options->json, "Print one JSON object");
  command.callback([options] { planCommand(*options); });
}

void addEmitCommand(CLI::App &app) {
  auto options = std::make_shared<PlanCommandOptions>();
  CLI::App &command =
      *app.add_subcommand("emit", "Turn IR of the plan dialect into a plan");
  command
      .add_option("ir", options->graph.paths,
                  "What dagplan-pipeline made, as text or bytecode")
      ->required()
      ->expected(1);
  command.add_option("-o,--output", options->output, "The plan's folder")
      ->required();
  addPlanFlags(command, options->plan, OptionScope::Emit);
  command.callback([options] { emitCommand(*options); });
}

GraphPlanner plannerForRun() {
  auto options = std::make_shared<PlanCommandOptions>();
  return {[options](CLI::App &command) {
            addSizeFlag(command, options->graph);
            addPlanFlags(command, options->plan, OptionScope::Plan);
          },
          [options](const std::vector<std::string> &paths,
                    const std::filesystem::path &folder, bool keepsGraph,
                    int threads) {
            options->graph.threads = threads;
            options->plan.withGraph |= keepsGraph;
            options->graph.paths = paths;
            options->output = folder;
            return planQuietly(*options);
          },
          diagnoseStep};
}

} // namespace
} // namespace dagplan

int main(int argc, char **argv) try {
  CLI::App app("Plans and runs array programs", "dagplan");
  app.require_subcommand(1);
  dagplan::addImportCommand(app);
  dagplan::addAnalyzeCommand(app);
  dagplan::addPlanCommand(app);
  dagplan::addEmitCommand(app);
  dagplan::addExplainCommands(app);
  dagplan::addRunCommand(app, dagplan::plannerForRun());
  dagplan::addVerifyCommand(app);
  dagplan::addShowCommand(app);
  dagplan::addCheckpointCommand(app);
  dagplan::addStatusCommand(app);
  dagplan::addPlaceCommand(app);
  return dagplan::runCommandLine(app, argc, argv);
} catch (const std::exception &error) {
  std::cerr << "error: " << error.what() << "\n";
  return 1;
}
