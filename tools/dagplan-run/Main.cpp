// Builds `dagplan-run` from those commands of `dagplan` that need no LLVM.

#include "RunCommands/RunCommands.h"
#include "Usage/Usage.h"
#include "dagplan/Support/Spelling.h"

#include <CLI/CLI.hpp>

namespace {

bool isMeantAsCommand(const CLI::App &app, const std::string &word) {
  std::vector<std::string> known = dagplan::commandsOf(app);
  known.insert(known.end(), {"-h", "--help", "--version"});
  return std::ranges::count(known, word) > 0 ||
         (!std::filesystem::exists(word) &&
          !dagplan::didYouMean(word, known).empty());
}

} // namespace

int main(int argc, char **argv) try {
  CLI::App app("Runs and checks plans, without the compiler", "dagplan-run");
  app.require_subcommand(1);
  dagplan::addRunCommand(app);
  dagplan::addVerifyCommand(app);
  dagplan::addShowCommand(app);
  dagplan::addCheckpointCommand(app);
  dagplan::addStatusCommand(app);
  dagplan::addPlaceCommand(app);

  // `dagplan-run PLAN` is short for `dagplan-run run PLAN`.
  std::vector<char *> args(argv, argv + argc);
  std::string run = "run";
  if (argc > 1 && !isMeantAsCommand(app, argv[1]))
    args.insert(args.begin() + 1, run.data());
  return dagplan::runCommandLine(app, static_cast<int>(args.size()),
                                 args.data());
} catch (const std::exception &error) {
  std::cerr << "error: " << error.what() << "\n";
  return 1;
}
