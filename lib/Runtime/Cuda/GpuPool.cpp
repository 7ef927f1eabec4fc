// Checks that GPUs suit a plan, and loads its cubins or else its PTX.

#include "GpuPool.h"

#include "Kernels/Ptx.inc"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Wording.h"

#include <numeric>

using namespace dagplan::format;

namespace dagplan::runtime::gpu {
namespace {

void checkArch(const cuda::Gpu &gpu, const GpuTarget &target) {
  constexpr int oldestCapability = 75;
  if (int found = gpu.capability(); found < capabilityOf(target))
    fail("the plan is for ", target.arch, ", and ", gpu.describe(), " is sm_",
         found,
         found < oldestCapability
             ? concat("; dagplan needs sm_", oldestCapability,
                      " or later, so plan for the CPU")
             : concat("; plan the graph again with --gpu-arch sm_", found));
}

/// Returns null if the driver refuses the cubin, as it does on a GPU of another
/// major version, or if the cubin comes from a Toolkit newer than the driver.
cuda::Module loadCubin(const cuda::Gpu &gpu, const std::string &image) {
  try {
    return cuda::loadModule(gpu, image);
  } catch (const Error &) {
    return {};
  }
}

} // namespace

Grid GpuPool::assign(const GpuTarget &target) {
  bool isChosen = !ordinals.empty();
  std::vector<int> pool = ordinals;
  if (!isChosen) {
    pool.resize(cuda::countGpus());
    std::iota(pool.begin(), pool.end(), 0);
  }
  int64_t needed = deviceCount(target);
  if (std::ssize(pool) < needed)
    fail("the plan needs ", counted(needed, "GPU"), ", and ",
         isChosen ? "--gpus names " : "the driver finds ", pool.size(),
         "; to let devices share a GPU, repeat it in --gpus");
  // A list of exactly as many GPUs as the rank needs is that rank's own.
  if (std::ssize(pool) == needed)
    taken = (taken + needed - 1) / needed * needed;
  Grid grid;
  for (int64_t k = 0; k < needed; ++k) {
    int ordinal = pool[taken++ % std::ssize(pool)];
    grid.push_back(&gpus.try_emplace(ordinal, ordinal).first->second);
    checkArch(*grid.back(), target);
  }
  return grid;
}

cuda::FunctionHandle GpuPool::kernel(const cuda::Gpu &gpu,
                                     const PlanFolder &folder, int64_t index) {
  const Kernel &kernel = folder.header().kernels[index];
  const std::string &cubin = kernel.device->cubin;
  std::string path = folder.path() / kernel.library;
  cuda::Module &module = modules[{gpu.ordinal(), path}];
  try {
    if (!module && !cubin.empty())
      module = loadCubin(gpu, readFile(folder.path() / cubin));
    if (!module)
      module = cuda::loadModule(gpu, readFile(path));
    return findFunction(gpu, module, kernel.symbol);
  } catch (const Error &error) {
    fail(path, ", kernel '", kernel.symbol, "': ", error.what());
  }
}

cuda::FunctionHandle GpuPool::builtin(const cuda::Gpu &gpu, const char *name) {
  cuda::Module &module = modules[{gpu.ordinal(), ""}];
  if (!module)
    module = cuda::loadModule(gpu, actionsPtx);
  return findFunction(gpu, module, name);
}

} // namespace dagplan::runtime::gpu
