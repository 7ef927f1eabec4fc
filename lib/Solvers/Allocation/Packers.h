#pragma once

#include "Problem.h"

namespace dagplan::allocation {

/// Goes through time with a list of free ranges, and gives each item the
/// smallest that fits. Always O(n log n), but blind to what comes later. An
/// item that would lie on top of all others hangs from `ceiling` instead, if it
/// fits there, so that a chain alternates between the two ends.
Packing packBySweep(const Problem &problem, int64_t ceiling);

/// Gives each item, in `order`, the lowest offset that is free for its whole
/// lifetime. Gives up after `maxWork` steps.
std::optional<Packing> packFirstFit(const Problem &problem,
                                    std::span<const int32_t> order,
                                    int64_t maxWork);

/// Improves `best` towards `goal` bytes, for longer the further off it is. Each
/// try takes quadratic time, which is taken from `work`.
void search(const Problem &problem, int64_t goal, int64_t effort, int64_t &work,
            Packing &best);

/// The items by falling priority. Ties go by start, which is the best order for
/// items of equal size.
std::vector<int32_t> orderBy(std::span<const double> priorities);

} // namespace dagplan::allocation
