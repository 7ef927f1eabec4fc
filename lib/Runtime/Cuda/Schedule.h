#pragma once

#include "dagplan/Format/Plan.h"

/// How the host and the GPUs share one step of a CUDA plan.
namespace dagplan::runtime::gpu {

/// Copies `from` to `to` on the GPU. They hold an array like `array`.
struct Conversion {
  format::BufferId from, to, array;
  format::Layout fromLayout, toLayout;
};

/// Each from a buffer on the GPU to a buffer's mirror on the host.
struct Download {
  std::vector<format::Copy> copies;
};

struct Upload {
  format::BufferId buffer;
};

/// Tells the host that a message is staged, and that all checks before it are
/// made.
struct Signal {
  int64_t message;
};

struct DeviceTask {
  /// The action of the plan that it serves.
  size_t action;
  std::variant<const format::Group *, const format::Update *,
               const format::Check *, Conversion, Download, Upload, Signal>
      work;
};

/// What the GPUs do without the host: one CUDA graph.
using Part = std::vector<DeviceTask>;

/// Launches a part behind those before it, and does not wait.
struct LaunchPart {
  size_t part;
};
/// Waits for all parts that were launched.
struct Drain {};
struct RunOnHost {
  const format::Group *group;
};
/// If it is signalled, the host goes on and starts it when the signal comes.
struct StartMessage {
  int64_t message;
  bool isSignalled = false;
};
/// Then uploads those of its buffers that a GPU will use, while the parts that
/// were launched run on.
struct AwaitMessage {
  int64_t message;
  std::vector<format::BufferId> uploads;
};

struct HostTask {
  size_t action;
  std::variant<LaunchPart, Drain, RunOnHost, StartMessage, AwaitMessage> work;
};

struct Schedule {
  std::vector<Part> parts;
  std::vector<HostTask> tasks;
  /// For each buffer, whether it has a mirror in pinned memory, and whether a
  /// step finds it there, as it does its number and the rows of its streams.
  std::vector<bool> mirrored, startsOnHost;
};

/// Of a verified rank, which must outlive the result. Copies a value between
/// host and GPU only if the other side needs it and lacks it.
Schedule scheduleRank(const format::Plan &plan, const format::RankPlan &rank);

} // namespace dagplan::runtime::gpu
