// The parts of a plan that only a plan for GPUs has.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dagplan::format {

struct GpuTarget {
  /// The architecture has a name such as "sm_80".
  std::string arch;
  /// The GPUs of one rank. A device is named by its position in this grid.
  std::vector<int64_t> grid;
  int64_t pageBytes = 0;
};

/// These need a verified target. The capability of "sm_80" is 80.
int64_t deviceCount(const GpuTarget &target);
int capabilityOf(const GpuTarget &target);

/// A device kernel takes one struct of 64-bit words by value: the first tile,
/// and then the launch's reads, writes and parameters. If those are more than
/// `maxInlineWords`, the second word is the address of a table of them instead.
enum class DeviceWord : uint8_t { FirstTile, Arguments };
constexpr int64_t maxInlineWords = 500;
/// Every GPU gives a block this much shared memory without being asked.
constexpr int64_t maxSharedBytes = 48 << 10;

/// How to launch a kernel of a PTX or cubin file.
struct DeviceKernel {
  /// The three extents of a thread block.
  std::vector<int64_t> block;
  /// An external kernel has three extents. It runs once, on the first device,
  /// and its writes start as zeros. Any other kernel has none, and its block k
  /// computes tile FirstTile + k.
  std::vector<int64_t> grid;
  /// The dynamic shared memory of each block.
  int64_t sharedBytes = 0;
  /// The kernel's `library` compiled for the plan's `arch`, or "".
  std::string cubin;
};

/// Consecutive pages of one device.
struct PageRun {
  int64_t first, count, device;

  bool operator==(const PageRun &) const = default;
};

/// Where the pages of one buffer lie, counted from the page of its first byte.
struct Placement {
  /// The spec splits the buffer's physical shape. It is "" for one owner.
  std::string spec;
  /// The spec splits over the plan's grid, or over all its devices as one axis.
  std::vector<int64_t> grid;
  /// There is at least one run. That of an empty buffer has no pages.
  std::vector<PageRun> runs;
  /// The bytes that lie on their element's owner. Their fraction is the
  /// accuracy.
  int64_t localBytes = 0;

  bool operator==(const Placement &) const = default;
};

/// The tiles from `first` up to `end`, which one device computes.
struct TileShare {
  int64_t first, end, device;
  /// The rows of the group that these tiles hold.
  int64_t firstRow = 0, endRow = 0;

  bool operator==(const TileShare &) const = default;
};

} // namespace dagplan::format
