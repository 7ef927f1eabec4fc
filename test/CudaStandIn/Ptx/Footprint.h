// The bytes that an operation read and wrote, for finding races between
// operations.

#pragma once

#include <cstdint>
#include <vector>

namespace standin {

class AddressSet {
public:
  /// Addresses must come in rising order.
  void append(uint64_t address, uint64_t bytes) {
    if (runs.empty() || runs.back().end != address)
      runs.push_back({address, address});
    runs.back().end += bytes;
  }

  bool overlaps(const AddressSet &other) const {
    auto a = runs.begin(), b = other.runs.begin();
    while (a != runs.end() && b != other.runs.end()) {
      if (a->end <= b->begin)
        ++a;
      else if (b->end <= a->begin)
        ++b;
      else
        return true;
    }
    return false;
  }

private:
  struct Run {
    uint64_t begin, end;
  };
  std::vector<Run> runs;
};

/// The global memory that a launch or a copy touched, other than atomically.
struct Footprint {
  bool conflictsWith(const Footprint &other) const {
    return writes.overlaps(other.writes) || writes.overlaps(other.reads) ||
           reads.overlaps(other.writes);
  }

  AddressSet reads, writes;
};

} // namespace standin
