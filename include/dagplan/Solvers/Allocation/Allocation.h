// Solves static allocation: packs buffers with known lifetimes into little
// memory.

#pragma once

#include "dagplan/Format/Allocation.h"

#include <span>

namespace dagplan::allocation {

/// Returns the most bytes that are live at once, which bounds any solution.
/// Like `solve`, it throws an Error if a request is malformed or the sizes
/// overflow.
int64_t maxLive(std::span<const Request> requests);

/// Equal arguments give equal solutions. `effort` scales the work spent on
/// closing the gap to `maxLive`.
Solution solve(std::span<const Request> requests, int64_t effort = 1);

} // namespace dagplan::allocation
