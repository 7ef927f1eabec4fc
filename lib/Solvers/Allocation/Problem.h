#pragma once

#include "dagplan/Solvers/Allocation/Allocation.h"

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

} // namespace dagplan::allocation
