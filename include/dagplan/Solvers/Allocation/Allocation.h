#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

/// Static allocation: offsets for buffers whose lifetimes are all known.
namespace dagplan::allocation {

/// A buffer that is live at the times in [start, end). It occupies its size
/// rounded up to its alignment.
struct Request {
  int64_t start, end, size;
  int64_t alignment = 1;
};

struct Solution {
  /// One for each request; 0 for one that is empty or never live.
  std::vector<int64_t> offsets;
  int64_t bytes = 0;
};

/// The most bytes live at once, which no solution can be below. Like `solve`,
/// it throws an Error if a request is malformed or the sizes overflow.
int64_t maxLive(std::span<const Request> requests);

/// Equal arguments give equal solutions. `effort` scales the work spent on
/// closing the gap to `maxLive`.
Solution solve(std::span<const Request> requests, int64_t effort = 1);

/// What is wrong with `solution`, if anything. Shares no logic with `solve`.
std::optional<std::string> check(std::span<const Request> requests,
                                 const Solution &solution);

} // namespace dagplan::allocation
