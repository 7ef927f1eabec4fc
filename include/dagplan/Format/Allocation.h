// The problem of static allocation, which finds offsets for buffers whose
// lifetimes are all known, and the form of its solution.

#pragma once

#include <cstdint>
#include <vector>

namespace dagplan::allocation {

/// Asks for a buffer that is live at the times in [start, end). It occupies its
/// size rounded up to its alignment.
struct Request {
  int64_t start, end, size;
  int64_t alignment = 1;
};

struct Solution {
  /// Each request has an offset, which is 0 if it is empty or never live.
  std::vector<int64_t> offsets;
  int64_t bytes = 0;
};

} // namespace dagplan::allocation
