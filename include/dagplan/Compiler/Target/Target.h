#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dagplan::codegen {

/// An x86-64 processor to compile for.
struct Target {
  /// By LLVM's name, such as "znver3" or "x86-64-v3"; "native" is this machine.
  /// Throws an Error for an unknown one.
  static Target named(const std::string &name);

  std::string cpu;
  /// The instruction sets that kernels may use.
  std::vector<std::string> features;
  int64_t vectorBytes = 16;
  bool hasFma = false;
  /// Whether a division takes so long that several should share a reciprocal.
  bool dividesSlowly = false;
  /// Whether any multiplication may fuse with an addition.
  bool fastMath = false;
};

struct GpuTarget {
  /// Such as "sm_80".
  std::string arch;
  /// Whether to assemble each kernel too, which needs the CUDA Toolkit.
  bool cubins = false;
  /// As for a processor.
  bool fastMath = false;
};

/// 80 for "sm_80". Throws an Error for an unknown architecture.
int computeCapabilityOf(const std::string &arch);

} // namespace dagplan::codegen
