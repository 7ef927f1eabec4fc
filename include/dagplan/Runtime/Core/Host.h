// What the machine offers to this process: processors, instruction sets and
// memory.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dagplan::runtime {

constexpr int maxProcessors = 8192;

/// Returns the numbers of the processors in this thread's affinity mask.
std::vector<int> allowedProcessors();

/// How many processors this thread can use, given its affinity mask and the
/// quota of its control groups.
int availableCores();

/// Returns the bytes that all jobs of this process have mapped for their arrays
/// and tile scratch.
int64_t mappedMemoryBytes();

/// Returns those of `features`, in LLVM's spelling, that this processor or its
/// operating system lacks. An unknown name counts as missing.
std::vector<std::string>
missingCpuFeatures(const std::vector<std::string> &features);

} // namespace dagplan::runtime
