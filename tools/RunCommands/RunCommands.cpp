// Defines the flags of `run`, `verify`, `show` and `status`, and turns
// exceptions into exit statuses.

#include "RunCommands.h"

#include "RunCommand.h"
#include "StatusCommand.h"
#include "Usage/Usage.h"
#include "dagplan/Format/Listing.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Support/StagedOutput.h"
#include "dagplan/Verify/LoadPlan.h"

#include <CLI/CLI.hpp>

#include <csignal>

namespace dagplan {
namespace {

int report(const std::string &message, int status) {
  // The line is written at once, so that the lines of several ranks do not mix.
  std::cerr << "error: " + message + "\n";
  return status;
}

void verifyFolders(const std::vector<std::string> &paths) {
  std::vector<std::filesystem::path> folders(paths.begin(), paths.end());
  if (folders.size() > 1) {
    size_t ranks = format::JobFolders(folders).loadAllRanks().size();
    std::cout << "the plans are sound, and agree (ranks: " << ranks << ")\n";
    return;
  }
  format::Plan plan = format::loadPlan(folders.front());
  format::checkFacts(plan, folders.front());
  std::cout << paths.front()
            << ": the plan is sound (ranks: " << plan.ranks.size()
            << ", kernels: " << plan.kernels.size() << ")\n";
  if (plan.apartWorldSize > 1)
    std::cout << "It was planned apart: name the plans of all "
              << plan.apartWorldSize << " ranks to check their messages.\n";
}

void addCheckpointOptions(CLI::App &run, checkpoint::Options &options) {
  auto positive = CLI::Range(int64_t{1}, INT64_MAX).description("");
  auto named = [](const std::string &path) {
    return path.empty() ? "the path is empty" : "";
  };
  auto addPath = [&](const std::string &name, std::filesystem::path &path,
                     const std::string &help) {
    return run
        .add_option_function<std::string>(
            name, [&path](const std::string &text) { path = text; }, help)
        ->type_name("DIR")
        ->check(named);
  };
  CLI::Option *folder =
      addPath("--checkpoint", options.folder,
              "Save checkpoints here; SIGUSR1 then saves one and stops");
  folder->needs(run.add_option("--checkpoint-every", options.every,
                               "The most steps between two checkpoints")
                    ->check(positive)
                    ->needs(folder));
  run.add_option("--checkpoint-keep", options.keep,
                 "How many checkpoints to keep (default: 2)")
      ->check(positive)
      ->needs(folder);
  CLI::Option *resume =
      run.add_flag("--resume", options.resume,
                   "Go on from the newest sound checkpoint, if there is one")
          ->needs(folder);
  addPath("--resume-from", options.resumeFrom,
          "Start from a checkpoint of another run")
      ->excludes(resume);
}

} // namespace

void addRunCommand(CLI::App &app, const GraphPlanner &planner) {
  auto options = std::make_shared<RunOptions>();
  CLI::App *run = app.add_subcommand("run", "Run a plan for some steps");
  run->add_option("plan", options->paths,
                  planner.plan ? "A plan's folder, or a graph to plan first"
                               : "A plan's folder")
      ->required();
  run->add_option("--inputs", options->inputs,
                  "A folder of rank<r>.npz, or one .npz for a single rank")
      ->type_name("PATH");
  run->add_option("--outputs", options->outputs,
                  "Where to write the last step's outputs, as for --inputs")
      ->type_name("PATH");
  run->add_option("--steps", options->run.steps, "How many steps (default: 1)")
      ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""));
  run->add_option("--threads", options->job.threads,
                  "Threads per process (default: its share of the cores)")
      ->check(CLI::Range(1, 4096).description(""));
  run->add_option("--gpus", options->job.gpus,
                  "The GPUs to deal to this host's ranks and their devices, "
                  "such as 2,3 or 0,0 (default: all, in order)")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(0, 4095).description(""));
  run->add_option("--gpu-streams", options->job.gpuStreams,
                  "How many kernels a GPU may run at once (default: 8)")
      ->check(CLI::Range(1, 64).description(""));
  run->add_flag("--profile", options->job.profile,
                "Time each kernel group, and measure this machine's peaks");
  run->add_option_function<std::string>(
         "--check",
         [&check = options->job.check](const std::string &text) {
           check = text == "nan" ? runtime::CheckMode::Nan
                                 : runtime::CheckMode::Finite;
         },
         "Stop at a step whose results are not finite, or are NaN, and say "
         "which operation made them so")
      ->check(oneOf({"finite", "nan"}));
  run->add_flag("--json", options->json, "Print the report as JSON");
  run->add_option("--mpi", options->mpi,
                  "Which MPI started the processes (default: auto)")
      ->check(oneOf({"auto", "openmpi", "mpich", "none"}));
  run->add_option("--status-dir", options->statusDir,
                  "Keep every rank's status here, for `dagplan status`")
      ->type_name("DIR");
  run->add_option("--stall-timeout", options->job.stallSeconds,
                  "Exit with 3 if a rank makes no progress for this long")
      ->type_name("SECONDS")
      ->check(CLI::Range(1e-9, 1e9).description(""));
  run->add_option("--message-delay", options->job.messageDelaySeconds,
                  "For benchmarks: hold each message back this long")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 3600.0).description(""));
  addCheckpointOptions(*run, options->run);
  std::vector<CLI::Option *> ownOptions = run->get_options();
  if (planner.addOptions)
    planner.addOptions(*run);
  run->callback([=] {
    for (CLI::Option *option : run->get_options())
      if (option->count() > 0 && std::ranges::count(ownOptions, option) == 0)
        options->planningOption = option->get_name();
    runPlan(*options, planner);
  });
}

void addVerifyCommand(CLI::App &app) {
  auto folders = std::make_shared<std::vector<std::string>>();
  CLI::App *verify =
      app.add_subcommand("verify", "Check a plan without running it");
  verify
      ->add_option("plan", *folders,
                   "A plan's folder, or those of ranks planned apart")
      ->required();
  verify->callback([=] { verifyFolders(*folders); });
}

void addShowCommand(CLI::App &app) {
  auto folder = std::make_shared<std::string>();
  CLI::App *show = app.add_subcommand(
      "show", "List a plan's steps in a stable form, to test against");
  show->add_option("plan", *folder, "A plan's folder")->required();
  show->callback(
      [=] { format::printListing(std::cout, format::loadPlan(*folder)); });
}

void addStatusCommand(CLI::App &app) {
  auto options = std::make_shared<StatusOptions>();
  CLI::App *status =
      app.add_subcommand("status", "Show what the ranks of a run are doing");
  status->add_option("dir", options->directory, "The run's --status-dir")
      ->required();
  status->add_flag("--json", options->json, "Print one JSON object");
  CLI::Option *wait =
      status
          ->add_option("--wait", options->wait, "First wait until the run has")
          ->check(oneOf({"started", "finished"}));
  status
      ->add_option("--timeout", options->idleSeconds,
                   "Exit with 3 if nothing changes for this long (default: 30)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->needs(wait);
  status->callback([=] { showStatus(*options); });
}

int reportCurrentException() {
  try {
    throw;
  } catch (const ReportedFailure &) {
    return 1;
  } catch (const TimeoutError &error) {
    return report(error.what(), 3);
  } catch (const std::bad_alloc &) {
    return report("out of memory", 1);
  } catch (const std::exception &error) {
    return report(error.what(), 1);
  }
}

int runCommandLine(CLI::App &app, int argc, char **argv) {
  // With these signals ignored, a closed pipe or a limit on file sizes is
  // reported as an error.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  try {
    cleanUpOnInterrupt();
    addVersionAndExamples(app);
    app.parse(argc, argv);
  } catch (const CLI::Success &request) {
    app.exit(request);
  } catch (const CLI::ParseError &error) {
    return report(describeBadUsage(app, error.what()) + "\n`" +
                      enteredCommand(app) + " --help` has examples",
                  2);
  } catch (...) {
    return reportCurrentException();
  }
  return std::cout.flush() ? 0 : report("cannot write to stdout", 1);
}

} // namespace dagplan
