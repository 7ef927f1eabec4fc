#include "Run.h"

#include "ArrayFiles.h"
#include "ProgressBar.h"
#include "RunReport.h"
#include "dagplan/PlanFormat/PlanFolder.h"
#include "dagplan/Support/Fail.h"

#include <iostream>

namespace dagplan {
namespace {

StepTimes runSteps(runtime::Job &job, int64_t steps) {
  using Clock = std::chrono::steady_clock;
  StepTimes times(steps);
  ProgressBar progress(steps);
  for (int64_t step = 0; step < steps; ++step) {
    auto start = Clock::now();
    job.step();
    auto end = Clock::now();
    times.add(std::chrono::duration<double>(end - start).count());
    progress.update(step + 1, end);
  }
  return times;
}

std::unique_ptr<runtime::Job> loadJob(const RunOptions &options,
                                      const GraphPlanner &planner) {
  if (planner.plan && !format::isPlanFolder(options.paths.front())) {
    // A loaded job needs its files no more.
    TemporaryFolder temporary;
    std::filesystem::path folder = temporary.path() / "plan";
    create_directory(folder);
    planner.plan(options.paths, folder);
    return std::make_unique<runtime::Job>(folder, options.job);
  }
  if (!options.planningOption.empty())
    fail(options.planningOption, " applies to a graph, and ",
         options.paths.front(), " is a plan already");
  if (options.paths.size() > 1)
    fail("expected one plan, found ", options.paths.size());
  return std::make_unique<runtime::Job>(options.paths.front(), options.job);
}

} // namespace

void runPlan(const RunOptions &options, const GraphPlanner &planner) {
  std::unique_ptr<runtime::Job> job = loadJob(options, planner);
  readInputs(*job, options.inputs, options.steps);
  if (!options.outputs.empty())
    checkOutputPath(*job, options.outputs);

  RunReport report{options.steps, job->threads(),
                   runSteps(*job, options.steps).summarize()};
  if (!options.outputs.empty())
    writeOutputs(*job, options.outputs);
  if (options.job.profile) {
    for (const runtime::Rank *rank : job->ranks())
      report.profiles.push_back({rank->plan().rank, rank->profile()});
    report.peaks = runtime::measurePeaks(job->threads());
  }
  std::cout << (options.json ? formatJson(report) : formatText(report));
}

void verifyFolders(const std::vector<std::string> &folders) {
  for (const std::string &folder : folders) {
    format::Plan plan = format::loadPlan(folder);
    std::cout << folder << ": the plan is sound (ranks: " << plan.ranks.size()
              << ", kernels: " << plan.kernels.size() << ")\n";
  }
}

} // namespace dagplan
