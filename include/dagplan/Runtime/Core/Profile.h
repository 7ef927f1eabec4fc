#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dagplan::runtime {

struct LaunchProfile {
  std::string kernel;
  /// The node that its first written buffer holds.
  std::string node;
  /// Its share of the group's time, from a sample of the tiles.
  double seconds = 0;
};

/// The time of one action, as a mean over the steps done.
struct ActionProfile {
  std::string kind;
  double seconds = 0;
  /// The rest is for groups only. The flops and bytes are the plan's estimates.
  int64_t tiles = 0, threads = 0, flops = 0, trafficBytes = 0;
  std::vector<LaunchProfile> launches;
};

/// What one rank's transfers have cost, over all steps done.
struct Traffic {
  struct Amount {
    int64_t count = 0, bytes = 0;
    double seconds = 0;

    void add(int64_t moreBytes, double moreSeconds) {
      ++count;
      bytes += moreBytes;
      seconds += moreSeconds;
    }
  };

  /// Arrays that kept their layout, and arrays that changed it.
  Amount copied, converted;
  /// From a GPU to pinned staging, and back.
  Amount downloaded, uploaded;
  /// Messages. The time is that spent starting them and waiting for them.
  Amount sent, received;
};

struct GpuInfo {
  /// The driver's number for it.
  int ordinal;
  std::string name;

  auto operator<=>(const GpuInfo &) const = default;
};

/// The most that this machine does, in float64.
struct Peaks {
  double flopsPerSecond, bytesPerSecond;
};

/// Times independent multiply-adds in the widest vectors, and a triad over
/// arrays too large for the caches. Takes about a third of a second.
Peaks measurePeaks(int threads);

} // namespace dagplan::runtime
