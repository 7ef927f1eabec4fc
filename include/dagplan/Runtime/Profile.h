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

/// The most that this machine does, in float64.
struct Peaks {
  double flopsPerSecond, bytesPerSecond;
};

/// Times independent multiply-adds in the widest vectors, and a triad over
/// arrays too large for the caches. Takes about a third of a second.
Peaks measurePeaks(int threads);

} // namespace dagplan::runtime
