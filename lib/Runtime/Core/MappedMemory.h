// Large blocks of host memory, taken straight from the operating system.

#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace dagplan::runtime {

class ThreadPool;

/// A range of memory, and the threads that work on it. It consists of `blocks`
/// equal blocks, of which each thread has an equal and contiguous part.
struct Region {
  int64_t offset = 0, bytes = 0, blocks = 1;
  int threads = 1;
};

/// Returns for each page of `bytes` the thread that works on its middle. Where
/// regions overlap, the largest decides.
std::vector<int> ownersOfPages(int64_t bytes, int64_t pageBytes,
                               std::vector<Region> regions);

/// Zeroed memory, in huge pages if it is large and the system grants them.
class MappedMemory {
public:
  MappedMemory() = default;
  /// Touches every page, so that no step pays for a page fault. `purpose` names
  /// the memory in the Error thrown if there is not enough. Linux puts a page
  /// on the NUMA node of the thread that touches it first, so with `pool` that
  /// is the page's owner by `regions`.
  MappedMemory(int64_t bytes, std::string_view purpose,
               ThreadPool *pool = nullptr, std::vector<Region> regions = {});
  /// Returns memory that the system supplies only as it is written, in huge
  /// pages if `pageBytes` is at least their size.
  static MappedMemory onDemand(int64_t bytes, int64_t pageBytes,
                               std::string_view purpose);

  char *data() const { return start; }
  int64_t size() const { return bytes; }

private:
  struct Unmap {
    size_t length;
    /// The mapping's contribution to `mappedMemoryBytes`.
    int64_t counted;
    void operator()(char *address) const;
  };

  void map(bool huge, bool reserved, std::string_view purpose);

  std::unique_ptr<char, Unmap> mapping;
  char *start = nullptr;
  int64_t bytes = 0;
};

} // namespace dagplan::runtime
