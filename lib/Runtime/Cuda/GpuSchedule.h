// Divides one step of a CUDA plan into tasks for the host and tasks for the
// GPUs.

#pragma once

#include "dagplan/Format/Plan.h"

namespace dagplan::runtime::gpu {

/// Copies `from` to `to` on the GPU. Both hold an array with the shape and
/// dtype of `array`.
struct Conversion {
  format::BufferId from, to, array;
  format::Layout fromLayout, toLayout;
};

/// Each copy goes from a buffer on the GPU to a buffer's mirror on the host.
struct Download {
  std::vector<format::Copy> copies;
};

struct Upload {
  format::BufferId buffer;
};

/// Tells the host that a message is staged, and that all checks before it have
/// run.
struct Signal {
  int64_t message;
};

struct DeviceTask {
  /// The action of the plan that this task is part of.
  size_t action;
  std::variant<const format::Group *, const format::Update *,
               const format::Check *, Conversion, Download, Upload, Signal>
      work;
};

/// Tasks that the GPUs run without the host. Each segment becomes a CUDA graph.
using Segment = std::vector<DeviceTask>;

/// Launches a segment behind the earlier ones, and does not wait for it.
struct LaunchSegment {
  size_t segment;
};
/// Waits for all segments that were launched.
struct Drain {};
struct RunOnHost {
  const format::Group *group;
};
/// Starts a message. If it `isSignalled`, the host goes on to its next tasks,
/// and starts the message when its Signal comes.
struct StartMessage {
  int64_t message;
  bool isSignalled = false;
};
/// Waits for a message, and then uploads those of its buffers that a GPU will
/// use. The segments that were launched keep running meanwhile.
struct AwaitMessage {
  int64_t message;
  std::vector<format::BufferId> uploads;
};

struct HostTask {
  size_t action;
  std::variant<LaunchSegment, Drain, RunOnHost, StartMessage, AwaitMessage>
      work;
};

struct GpuSchedule {
  std::vector<Segment> segments;
  std::vector<HostTask> tasks;
  /// For each buffer, whether it has a mirror in pinned memory, and whether its
  /// value is in that mirror when a step begins. The step number and the rows
  /// of streams begin there.
  std::vector<bool> mirrored, startsOnHost;
};

/// The rank must be verified, and must outlive the result. A value is copied
/// between host and GPU only if the other side needs it and lacks it.
GpuSchedule scheduleRank(const format::Plan &plan,
                         const format::RankPlan &rank);

} // namespace dagplan::runtime::gpu
