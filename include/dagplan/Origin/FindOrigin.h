// Finds the operation that made a step's results NaN or infinite.

#pragma once

#include "dagplan/Compiler/Pipeline/LoadedModule.h"
#include "dagplan/Runtime/Core/FailedStep.h"

namespace dagplan::origin {

using Graphs = std::vector<std::unique_ptr<LoadedModule>>;

/// Gives other words for those by which a message would name something of this
/// process: "rank 0", "step 3", "input 'x'" or "output 'y'". The key "step"
/// stands for any step.
using Names = std::map<std::string, std::string>;

/// Does the work of a runtime::Diagnoser, by evaluating the step again one node
/// at a time. `load` returns graphs that together have the ranks of `step`,
/// exactly as they were planned. With a communicator the call is collective,
/// and an Error of `load` or of the search is thrown in all processes.
std::optional<std::string> findOrigin(const runtime::FailedStep &step,
                                      const std::function<Graphs()> &load,
                                      const Names &names = {});

} // namespace dagplan::origin
