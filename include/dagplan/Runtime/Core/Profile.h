// The measurements that a rank reports: times of actions, traffic, and the
// limits of its hardware.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dagplan::runtime {

struct LaunchProfile {
  /// What the kernel computes, and its symbol in the plan's library.
  std::string kernel, symbol;
  /// The graph node that the launch's first output buffer holds.
  std::string node;
  /// The launch's part of the group's time, estimated from a sample of tiles.
  double seconds = 0;
};

/// The time of one action, as a mean over the steps done.
struct ActionProfile {
  std::string kind;
  double seconds = 0;
  /// Only groups have the remaining fields. The flops and bytes are the plan's
  /// estimates.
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

  /// Copies of arrays that kept their layout, and of those that changed it.
  Amount copied, converted;
  /// Copies from a GPU to pinned host memory, and back.
  Amount downloaded, uploaded;
  /// The time of a message is that spent starting it and waiting for it.
  Amount sent, received;
};

struct GpuInfo {
  /// The CUDA driver's number for the GPU.
  int ordinal;
  std::string name;

  auto operator<=>(const GpuInfo &) const = default;
};

/// The highest measured rates of float64 arithmetic and of memory traffic.
struct Peaks {
  double flopsPerSecond, bytesPerSecond;

  struct Cache {
    /// The capacity for all threads together.
    int64_t bytes;
    double bytesPerSecond;
  };
  /// The levels of cache whose bandwidth was measured, from the smallest up.
  std::vector<Cache> caches;
};

} // namespace dagplan::runtime
