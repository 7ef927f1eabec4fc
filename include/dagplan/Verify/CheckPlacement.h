// Checks a solution of placement, without any of the solver's logic. Each
// `check` function throws an Error that names the first fault.

#pragma once

#include "dagplan/Format/Placement/Problem.h"

namespace dagplan::placement {

void check(const Problem &problem, const Solution &solution);

/// The parts of `check` that a plan's verifier repeats. The tensor starts
/// `lead` bytes into its first page.
void checkPlacement(const Placement &placement, const Tensor &tensor,
                    Extents grid, int64_t pageBytes, int64_t lead = 0);
void checkPageBytes(int64_t pageBytes);
void checkRuns(std::span<const PageRun> runs, int64_t pages, int64_t devices);
void checkShares(std::span<const TileShare> shares, int64_t tiles,
                 int64_t devices);

/// Whether `runs`, counted from the page `first`, have the owners that `pages`
/// gives those pages.
bool liesOnOwners(std::span<const PageRun> runs, int64_t first,
                  std::span<const PageRun> pages);

} // namespace dagplan::placement
