#pragma once

#include "Problem.h"

namespace dagplan::allocation {

/// Gives each item, in `order`, the lowest offset that is free for its whole
/// lifetime. An item that would take long to fit goes on top of the others, so
/// the time is near-linear. Adds the steps taken to `work`.
Packing packFirstFit(const Problem &problem, std::span<const int32_t> order,
                     int64_t &work);

} // namespace dagplan::allocation
