#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// What this machine offers.
namespace dagplan::runtime {

constexpr int maxProcessors = 8192;

/// The processors in this thread's affinity mask, by number.
std::vector<int> allowedProcessors();

/// How many of them the control groups' quota pays for.
int availableCores();

/// What all jobs of the process have mapped for their arrays and scratch.
int64_t mappedMemoryBytes();

/// Those of `features`, by LLVM's names, that this processor or its operating
/// system lacks. A name that this release does not know counts as missing.
std::vector<std::string>
missingCpuFeatures(const std::vector<std::string> &features);

} // namespace dagplan::runtime
