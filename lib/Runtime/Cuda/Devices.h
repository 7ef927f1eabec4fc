#pragma once

#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Runtime/Cuda/Gpu.h"

#include <map>

namespace dagplan::runtime::gpu {

/// The GPU of each position of a rank's grid.
using Grid = std::vector<const cuda::Gpu *>;

/// The GPUs of a job, and the code on them, which its ranks share.
class Devices {
public:
  /// Ranks are dealt GPUs from `ordinals` in turn, or from all if it is empty,
  /// starting over at its end. Other processes have taken the first `taken`.
  Devices(std::vector<int> ordinals, int64_t taken)
      : ordinals(std::move(ordinals)), taken(taken) {}

  /// The GPUs of the next rank. Refuses too few, and ones too old for the plan.
  Grid deal(const format::CudaTarget &target);

  /// These load code when it is first asked for.
  cuda::FunctionHandle kernel(const cuda::Gpu &gpu,
                              const format::PlanFolder &folder, int64_t index);
  cuda::FunctionHandle builtin(const cuda::Gpu &gpu, const char *name);

private:
  std::vector<int> ordinals;
  int64_t taken;
  std::map<int, cuda::Gpu> gpus;
  /// By ordinal and file; the built-in kernels have no file.
  std::map<std::pair<int, std::string>, cuda::Module> modules;
};

cuda::FunctionHandle findFunction(const cuda::Gpu &gpu,
                                  const cuda::Module &module,
                                  const std::string &name);

} // namespace dagplan::runtime::gpu
