// Passes a failed step to the compiler, or says why the command cannot.

#include "GraphDiagnoser.h"

#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"

namespace dagplan {

runtime::Diagnoser makeDiagnoser(const runtime::Job &job,
                                 std::span<const std::filesystem::path> folders,
                                 const GraphPlanner &planner,
                                 status::Monitor &monitor) {
  if (!planner.diagnose)
    return [](const runtime::FailedStep &) -> std::optional<std::string> {
      fail("that needs the compiler; give the graph, or a plan that was made "
           "with --with-graph, to `dagplan run --check finite`");
    };
  std::vector<std::string> graphs;
  for (const runtime::Rank *rank : job.ranks())
    for (const std::filesystem::path &folder : folders)
      if (auto file = folder / format::graphFile(rank->plan().rank);
          exists(file))
        graphs.push_back(readFile(file));
  if (graphs.size() < job.ranks().size())
    graphs.clear();
  return [graphs = std::move(graphs), diagnose = planner.diagnose,
          &monitor](const runtime::FailedStep &step) {
    // The monitor would take a long search for a stall of a running rank.
    monitor.setPhase(status::Phase::Stopping, step.number + 1);
    monitor.announce("finding the origin of a value that is not finite");
    std::optional<std::string> fault = diagnose(step, graphs);
    monitor.setPhase(status::Phase::Running, step.number + 1);
    return fault;
  };
}

} // namespace dagplan
