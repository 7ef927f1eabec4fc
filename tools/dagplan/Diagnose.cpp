// Finds the origin of a NaN for `dagplan run --check`.

#include "Commands.h"

#include "dagplan/Origin/FindOrigin.h"
#include "dagplan/Support/Fail.h"

namespace dagplan {

std::optional<std::string>
diagnoseStep(const runtime::FailedStep &step,
             const std::vector<std::string> &graphs) {
  return origin::findOrigin(step, [&] {
    if (graphs.empty())
      fail("the plan does not have its graph; run the graph itself, or plan it "
           "with --with-graph");
    origin::Graphs loaded;
    for (const std::string &bytecode : graphs)
      loaded.push_back(
          std::make_unique<LoadedModule>(GraphText{bytecode}, Sizes()));
    return loaded;
  });
}

} // namespace dagplan
