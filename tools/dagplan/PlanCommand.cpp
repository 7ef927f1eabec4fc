// Implements `dagplan plan` and `dagplan emit`, and the planning that `dagplan
// run` does for a graph.

#include "Commands.h"

#include "dagplan/Compiler/Pipeline/LoadedModule.h"
#include "dagplan/Compiler/Pipeline/Planner.h"
#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Format/PlanFolder.h"

#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FormatVariadic.h"

namespace dagplan {
namespace {

void printRanks(const PlanReport &report) {
  RankPatch<std::string> texts;
  for (const RankReport &rank : report.ranks) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    stream << llvm::formatv(
        "{0} launches in {1} groups, {2:f2} MiB of scratch; "
        "a step has {3:f2} MFLOP and moves {4:f2} MiB\n",
        rank.launches, rank.groups, double(rank.arenaBytes) / 0x1p20,
        double(rank.flops) / 1e6, double(rank.trafficBytes) / 0x1p20);
    if (rank.placement)
      rank.placement->print(stream);
    texts.add({uint64_t(rank.rank), uint64_t(rank.rank) + 1}, text);
  }
  std::vector<RankGroup<std::string>> groups = groupRanks(texts.spans());
  if (std::ssize(groups) > maxRankLines)
    llvm::outs() << factsOf(report).describe();
  else
    for (const auto &[text, ranks] : groups)
      llvm::outs() << "  " << describeRanks(ranks) << ": " << text;
}

void printSummary(const PlanReport &report, const PhaseClock &clock,
                  llvm::StringRef folder) {
  double seconds = llvm::sum_of(llvm::make_second_range(clock.seconds()));
  llvm::outs() << llvm::formatv(
      "planned {0} in {1:f2} s: {2} distinct kernels for {3}\n", folder,
      seconds, report.distinctKernels, report.cpu);
  printRanks(report);
  if (report.checkpoint.layout)
    llvm::outs() << "it can be checkpointed\n";
  else
    llvm::outs() << "it cannot be checkpointed:"
                 << format::describeReasons(report.checkpoint.reasons) << "\n";
}

PlanReport planInto(LoadedModule &loaded, const PlanCommandOptions &options,
                    const std::filesystem::path &folder, PhaseClock &clock) {
  clock.finish("import");
  mlir::FailureOr<PlanReport> report =
      planGraph(loaded.module(), options.plan, folder, clock);
  loaded.require(report);
  return std::move(*report);
}

} // namespace

void planCommand(const PlanCommandOptions &options) {
  ExitOnExhaustion guard;
  PhaseClock clock;
  StagedFolder folder = format::stagePlanFolder(options.output);
  auto loaded = std::make_unique<LoadedModule>(options.graph);
  PlanReport report = planInto(*loaded, options, folder.path(), clock);
  // The process is about to end, and freeing a large graph takes a while.
  llvm::BuryPointer(std::move(loaded));
  folder.publish();
  if (options.json)
    llvm::outs() << printJson(report, clock);
  else
    printSummary(report, clock, options.output);
  finishOutput();
}

void emitCommand(const PlanCommandOptions &options) {
  ExitOnExhaustion guard;
  StagedFolder folder = format::stagePlanFolder(options.output);
  LoadedModule loaded(options.graph.paths.front());
  loaded.require(emitPlan(loaded.module(), options.plan, folder.path()));
  folder.publish();
}

Paths planQuietly(const PlanCommandOptions &options) {
  ExitOnExhaustion guard;
  PhaseClock clock;
  LoadedModule loaded(options.graph);
  planInto(loaded, options, options.output, clock);
  return loaded.files();
}

} // namespace dagplan
