// What the machine offers to this process: processors, instruction sets and
// memory.

#pragma once

#include "dagplan/Support/Threads.h"

#include <cstdint>
#include <string>
#include <vector>

namespace dagplan::runtime {

/// Returns the bytes that all jobs of this process have mapped for their arrays
/// and tile scratch.
int64_t mappedMemoryBytes();

/// Returns those of `features`, in LLVM's spelling, that this processor or its
/// operating system lacks. An unknown name counts as missing.
std::vector<std::string>
missingCpuFeatures(const std::vector<std::string> &features);

} // namespace dagplan::runtime
