// Opens a plan's shared libraries, once it is known that this processor can run
// them.

#include "KernelTable.h"

#include "Processor.h"
#include "dagplan/Runtime/Core/Host.h"
#include "dagplan/Support/MemoryFile.h"
#include "dagplan/Support/Wording.h"

#include <algorithm>

namespace dagplan::runtime {
namespace {

/// Returns the architecture that the plan's code needs.
std::string architectureOf(const format::Plan &plan) {
  if (!plan.architecture.empty())
    return plan.architecture;
  bool hasHostCode =
      std::ranges::any_of(plan.kernels, [](const format::Kernel &kernel) {
        return !kernel.device;
      });
  // Release 0.1 named no architecture, because it had only one.
  return hasHostCode ? "x86_64" : hostArchitecture;
}

} // namespace

KernelTable::KernelTable(const format::PlanFolder &folder) {
  const format::Plan &plan = folder.header();
  if (plan.target == "none")
    fail(folder.path().string(), ": it was planned with --target none, so it "
                                 "has no kernels to run");
  if (std::string needed = architectureOf(plan); needed != hostArchitecture)
    fail(folder.path().string(), ": it was compiled for the architecture ",
         needed, ", and this machine is ", hostArchitecture,
         "; plan the graph again here, or name this machine's processor with "
         "--cpu");
  std::string missing = joined(missingCpuFeatures(plan.cpuFeatures));
  if (!missing.empty())
    fail(folder.path().string(), ": it was compiled for ", plan.cpu,
         ", and this processor lacks ", missing, "; plan the graph again here");

  for (const format::Kernel &kernel : plan.kernels) {
    symbols.push_back(kernel.symbol);
    names.push_back(nameOf(kernel));
    if (kernel.device) {
      functions.push_back(nullptr);
      continue;
    }
    if (!libraries.contains(kernel.library))
      libraries.try_emplace(kernel.library,
                            loadKernelLibrary(folder.path() / kernel.library));
    functions.push_back(libraries.at(kernel.library)
                            .find<format::KernelFunction>(kernel.symbol));
  }
}

} // namespace dagplan::runtime
