// Measures what the CPU can do at best, for comparison with a profile.

#pragma once

#include "dagplan/Runtime/Core/Profile.h"

namespace dagplan::runtime {

/// The measurement takes about a third of a second.
Peaks measureCpuPeaks(int threads);

} // namespace dagplan::runtime
