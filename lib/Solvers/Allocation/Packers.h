// The reduced form of an allocation problem, and the heuristics that pack it.

#pragma once

#include "dagplan/Solvers/Allocation/Allocation.h"

#include <optional>

namespace dagplan::allocation {

/// A request that takes space, with its size rounded up and its lifetime
/// counted in sections.
struct Item {
  int32_t start, end;
  int64_t size, alignment;
  size_t request;

  int64_t length() const { return end - start; }
};

/// Items that chain together by overlapping lifetimes, in order of their start.
/// Time is cut into sections, one for each maximal set of items live at once.
struct Problem {
  std::vector<Item> items;
  /// The bytes live in each section.
  std::vector<int64_t> loads;
};

/// Validates the requests, and splits them into problems that share no time.
std::vector<Problem> splitIntoProblems(std::span<const Request> requests);

/// Offsets for the items of one problem.
using Packing = Solution;

/// Goes through time with a list of free ranges, and gives each item the
/// smallest that fits. It always takes O(n log n), but ignores what comes
/// later. An item that would lie on top of all others is put just under
/// `ceiling` instead, if it fits there, so that a chain alternates between the
/// two ends.
Packing packBestFit(const Problem &problem, int64_t ceiling);

/// Gives each item, in `order`, the lowest offset that is free for its whole
/// lifetime. Gives up after `maxWork` steps.
std::optional<Packing> packFirstFit(const Problem &problem,
                                    std::span<const int32_t> order,
                                    int64_t maxWork);

/// Improves `best` towards `goal` bytes, for longer the further off it is. Each
/// try takes quadratic time, which is taken from `work`.
void search(const Problem &problem, int64_t goal, int64_t effort, int64_t &work,
            Packing &best);

/// Returns the items by falling priority. Ties go by start, which is the best
/// order for items of equal size.
std::vector<int32_t> orderBy(std::span<const double> priorities);

} // namespace dagplan::allocation
