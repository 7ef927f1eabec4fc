// Assigns work to streams, orders the streams with events, and records them by
// stream capture.

#include "GraphCapture.h"

#include <algorithm>
#include <cassert>
#include <ranges>

namespace dagplan::runtime::gpu {
namespace {

using cuda::driver;

/// One device's operations from one Work. A lane is one stream of one device,
/// and lanes are numbered across all devices.
struct Node {
  const std::vector<Operation> *operations;
  size_t lane;
  /// The nodes of other lanes that this one must wait for.
  std::vector<size_t> awaited;
  bool isAwaited = false;
  /// A vector clock. For each lane, it holds 1 more than the index of the last
  /// node there that is known to be done when this node is.
  std::vector<size_t> clock;
};

/// Gives each node a lane, if possible one that adds no false dependency, and
/// leaves out the waits that other waits imply.
class LaneChooser {
public:
  LaneChooser(size_t devices, size_t streams)
      : streams(streams), ends(devices * streams) {}

  std::vector<Node> choose(std::span<const Work> works) {
    std::vector<std::vector<size_t>> dependencies = findDependencies(works);
    std::vector<size_t> firstNodes;
    for (size_t k = 0; k < works.size(); ++k) {
      firstNodes.push_back(nodes.size());
      std::vector<size_t> earlier;
      for (size_t work : dependencies[k])
        for (size_t n = firstNodes[work]; n < firstNodes[work + 1]; ++n)
          earlier.push_back(n);
      for (const auto &[device, operations] : works[k].byDevice)
        add(device, operations, earlier);
    }
    return std::move(nodes);
  }

private:
  void join(std::vector<size_t> &clock, size_t node) const {
    std::ranges::transform(clock, nodes[node].clock, clock.begin(),
                           [](size_t a, size_t b) { return std::max(a, b); });
  }

  size_t chooseLane(size_t device, std::span<const size_t> earlier) const {
    std::vector<size_t> past(ends.size());
    for (size_t node : earlier)
      join(past, node);
    // Prefer the most recently used lane whose work this node must follow
    // anyway. If there is none, take the lane that has been idle longest.
    auto preference = [&](size_t lane) {
      auto end = static_cast<int64_t>(ends[lane]);
      return past[lane] == ends[lane] ? end : -end;
    };
    auto lanes = std::views::iota(device * streams, (device + 1) * streams);
    return std::ranges::max(lanes, {}, preference);
  }

  void add(size_t device, const std::vector<Operation> &operations,
           std::span<const size_t> earlier) {
    Node node{&operations, chooseLane(device, earlier)};
    node.clock.resize(ends.size());
    if (ends[node.lane] > 0)
      join(node.clock, ends[node.lane] - 1);
    for (size_t other : std::views::reverse(earlier))
      if (node.clock[nodes[other].lane] <= other) {
        node.awaited.push_back(other);
        nodes[other].isAwaited = true;
        join(node.clock, other);
      }
    ends[node.lane] = node.clock[node.lane] = nodes.size() + 1;
    nodes.push_back(std::move(node));
  }

  size_t streams;
  /// For each lane, 1 more than the index of its last node.
  std::vector<size_t> ends;
  std::vector<Node> nodes;
};

/// A stream capture in progress. The other lanes fork from lane 0 and join it
/// again.
class Recording {
public:
  Recording(const Grid &grid, size_t streamsPerDevice)
      : grid(grid), streamsPerDevice(streamsPerDevice) {
    streams[0] = cuda::makeStream(gpuOf(0));
    driver().streamBeginCapture(streams[0].get(), cuda::CaptureMode::Relaxed);
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded by now.
  ~Recording() {
    cuda::GraphHandle abandoned = nullptr;
    if (isOpen)
      driver().streamEndCapture.unchecked(streams[0].get(), &abandoned);
    cuda::Graph released(abandoned, {&gpuOf(0)});
  }

  cuda::Graph record(std::span<const Node> nodes) {
    cuda::EventHandle fork = mark(0);
    std::vector<cuda::EventHandle> marks(nodes.size());
    for (size_t k = 0; k < nodes.size(); ++k) {
      const Node &node = nodes[k];
      cuda::Current current(gpuOf(node.lane));
      cuda::Stream &stream = streams[node.lane];
      if (!stream) {
        stream = cuda::makeStream(gpuOf(node.lane));
        driver().streamWaitEvent(stream.get(), fork, 0);
      }
      for (size_t other : node.awaited)
        driver().streamWaitEvent(stream.get(), marks[other], 0);
      for (const Operation &operation : *node.operations)
        operation(stream.get());
      if (node.isAwaited)
        marks[k] = mark(node.lane);
    }
    for (const auto &[lane, stream] : streams)
      if (lane != 0)
        driver().streamWaitEvent(streams[0].get(), mark(lane), 0);
    cuda::GraphHandle graph = nullptr;
    driver().streamEndCapture(streams[0].get(), &graph);
    isOpen = false;
    return {graph, {&gpuOf(0)}};
  }

private:
  const cuda::Gpu &gpuOf(size_t lane) const {
    return *grid[lane / streamsPerDevice];
  }

  cuda::EventHandle mark(size_t lane) {
    cuda::Current current(gpuOf(lane));
    cuda::EventHandle event =
        events.emplace_back(cuda::makeEvent(gpuOf(lane))).get();
    driver().eventRecord(event, streams.at(lane).get(), 0);
    return event;
  }

  const Grid &grid;
  size_t streamsPerDevice;
  std::map<size_t, cuda::Stream> streams;
  std::vector<cuda::Event> events;
  bool isOpen = true;
};

} // namespace

CapturedGraph::CapturedGraph(const Grid &grid, std::span<const Work> works,
                             int streams) {
  assert(streams > 0);
  std::vector<Node> nodes = LaneChooser(grid.size(), streams).choose(works);
  cuda::Current current(*grid.front());
  {
    std::scoped_lock lock(cuda::captureMutex());
    graph = Recording(grid, streams).record(nodes);
  }
  cuda::ExecutableHandle handle = nullptr;
  driver().graphInstantiate(&handle, graph.get(), 0);
  executable = {handle, {grid.front()}};
  for (const Work &work : works)
    patches.insert(patches.end(), work.patches.begin(), work.patches.end());
}

void CapturedGraph::launch(GpuQueue &queue) {
  for (const std::shared_ptr<Patch> &patch : patches)
    patch->apply(executable.get(), queue);
  driver().graphLaunch(executable.get(), queue.stream());
}

} // namespace dagplan::runtime::gpu
