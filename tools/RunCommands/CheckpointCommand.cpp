// Defines the flags of `dagplan checkpoint`, and those of `dagplan run` for
// checkpoints.

#include "CheckpointCommand.h"

#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"

#include <CLI/CLI.hpp>

namespace dagplan {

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

void addCheckpointCommand(CLI::App &app) {
  struct Arguments {
    std::string path, output;
    uint64_t step = 1;
    bool json = false;
  };
  auto given = std::make_shared<Arguments>();
  CLI::App &parent = *app.add_subcommand("checkpoint", "Look into checkpoints");
  parent.require_subcommand(1);
  auto add = [&](const std::string &name, const std::string &help) {
    CLI::App *command = parent.add_subcommand(name, help);
    command
        ->add_option("path", given->path, "A checkpoint, or a folder of them")
        ->required();
    return command;
  };

  add("inspect", "Show steps, schemas and sizes")
      ->callback([=] { inspectCommand(given->path, given->json); })
      ->add_flag("--json", given->json, "Print one JSON object");
  add("verify", "Check every hash")->callback([=] {
    verifyCheckpointsCommand(given->path);
  });
  add("export", "Write whole states as .npy files, for run --inputs")
      ->callback([=] {
        int64_t step = checkpoint::exportStates(given->path, given->output);
        std::cout << "exported the states after step " << step << " to "
                  << given->output << "\n";
      })
      ->add_option("-o,--output", given->output, "A new or empty folder")
      ->required();

  CLI::App &layout =
      *parent.add_subcommand("layout", "Show what a plan's checkpoints hold");
  layout.add_option("plan", given->path, "A plan's folder")->required();
  layout.add_option("--step", given->step, "After how many steps (default: 1)")
      ->check(CLI::NonNegativeNumber.description(""));
  layout.add_flag("--json", given->json, "Print one JSON object");
  layout.callback(
      [=] { layoutCommand(given->path, given->step, given->json); });
}

} // namespace dagplan
