// Turns the user's choice of a target, processor and GPU into a Target.

#pragma once

#include "dagplan/Compiler/Target/Target.h"

#include <memory>

namespace dagplan::codegen {

/// The values of `--target` that compile kernels.
constexpr const char *cpuTargetName = "cpu", *gpuTargetName = "cuda";
constexpr const char *defaultGpuArch = "sm_80";

/// The options of `dagplan plan` that choose a target and configure it.
struct TargetSpec {
  /// Any name but `gpuTargetName` chooses the processor `cpu`.
  std::string target = cpuTargetName;
  /// LLVM's name for a processor, or "native" for the one that is running.
  std::string cpu = "native";
  std::string gpuArch = defaultGpuArch;
  /// Whether any multiplication may be fused with an addition.
  bool fastMath = false;
  /// Whether to assemble GPU kernels now, so that the driver need not.
  bool cubins = false;
  /// The grid of one rank's GPUs, and the size of their pages.
  std::vector<int64_t> devices;
  int64_t pageBytes = 0;
};

/// Throws an Error for an unknown processor or GPU architecture.
std::unique_ptr<Target> createTarget(const TargetSpec &spec);

} // namespace dagplan::codegen
