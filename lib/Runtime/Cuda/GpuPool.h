// Assigns GPUs to a job's ranks, and loads each module once on each GPU.

#pragma once

#include "dagplan/Runtime/Cuda/Gpu.h"
#include "dagplan/Verify/LoadPlan.h"

#include <map>

namespace dagplan::runtime::gpu {

/// The GPU that serves as each of a rank's devices.
using Grid = std::vector<const cuda::Gpu *>;

class GpuPool {
public:
  /// Ranks get GPUs from `ordinals` in turn, starting over at its end. An empty
  /// list means all GPUs. Other processes have taken the first `taken`.
  GpuPool(std::vector<int> ordinals, int64_t taken)
      : ordinals(std::move(ordinals)), taken(taken) {}

  /// Returns the GPUs for the next rank. Throws if there are too few, or if
  /// they are too old for the plan.
  Grid assign(const format::GpuTarget &target);

  /// These return a kernel of a plan or of the runtime itself, and load its
  /// module on first use.
  cuda::FunctionHandle kernel(const cuda::Gpu &gpu,
                              const format::PlanFolder &folder, int64_t index);
  cuda::FunctionHandle builtin(const cuda::Gpu &gpu, const char *name);

private:
  std::vector<int> ordinals;
  int64_t taken;
  std::map<int, cuda::Gpu> gpus;
  /// The key is the GPU's ordinal and the file, which is "" for built-in
  /// kernels.
  std::map<std::pair<int, std::string>, cuda::Module> modules;
};

} // namespace dagplan::runtime::gpu
