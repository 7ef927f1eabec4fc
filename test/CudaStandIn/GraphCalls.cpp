// The driver's calls that capture streams into graphs, and instantiate and
// launch them.

#include "Calls.h"
#include "Streams.h"

#include <algorithm>

namespace standin::calls {
namespace {

struct Graph : Object {
  const char *kind() const override { return "a graph"; }

  std::vector<Node> nodes;
};

struct Executable : Object {
  const char *kind() const override { return "an executable graph"; }

  std::vector<Node> nodes;
  /// The graph that it was made from, and the position of each node's handle.
  std::weak_ptr<Graph> source;
  std::map<NodeHandle, size_t> positions;
  /// For each stream of the capture, the chain that its nodes run in.
  std::map<uint64_t, uint64_t> chains;
  /// A launch starts after the one before has ended.
  WorkList lastLaunch;
};

/// Whether every node is one of `ends`, or an ancestor of one.
bool comeBefore(const std::vector<Node> &nodes, const std::set<size_t> &ends) {
  std::vector<bool> isBefore(nodes.size());
  for (size_t index = nodes.size(); index-- > 0;) {
    if (!isBefore[index] && !ends.contains(index))
      return false;
    for (size_t dependency : nodes[index].dependencies)
      isBefore[dependency] = true;
  }
  return true;
}

} // namespace

void streamBeginCapture(StreamHandle handle, CaptureMode mode) {
  auto stream = streamOf(handle);
  require(mode == CaptureMode::Relaxed, Code::NotSupported,
          "the stand-in knows only relaxed capture");
  require(!stream->capture, Code::IllegalState, "the stream is captured");
  stream->capture = std::make_shared<Capture>(stream->id);
}

void streamEndCapture(StreamHandle handle, GraphHandle *result) {
  auto origin = streamOf(handle);
  std::shared_ptr<Capture> capture = origin->capture;
  *result = nullptr;
  require(capture != nullptr, Code::IllegalState);
  origin->requireInCapture(capture->origin == origin->id,
                           Code::CaptureUnmatched,
                           "the capture began in another stream");
  bool isJoined = comeBefore(capture->nodes, origin->nodes);
  capture->isOpen = false;
  for (const auto &[id, object] : machine().objects)
    if (auto *stream = dynamic_cast<Stream *>(object.get()))
      if (stream->capture == capture) {
        stream->capture = nullptr;
        stream->nodes.clear();
      }
  // These refusals give no reason, and so do not count as broken rules: a
  // caller also ends a capture in order to abandon it.
  require(!capture->isInvalid, Code::CaptureInvalidated);
  require(isJoined, Code::CaptureUnjoined);
  require(machine().failure == Code::Success, machine().failure);
  auto graph = std::make_shared<Graph>();
  graph->nodes = std::move(capture->nodes);
  *result = machine().add<GraphHandle>(graph, origin->device);
}

void streamGetCaptureInfo(StreamHandle handle, CaptureStatus *status,
                          uint64_t *id, GraphHandle *graph,
                          const NodeHandle **nodes, size_t *count) {
  auto stream = streamOf(handle);
  require(!id && !graph, Code::NotSupported, "the stand-in gives only nodes");
  *status = stream->capture ? CaptureStatus::Active : CaptureStatus::None;
  stream->lastNodes.clear();
  for (size_t position : stream->nodes) {
    NodeHandle &own = stream->capture->nodes[position].handle;
    if (!own)
      own = std::bit_cast<NodeHandle>(++machine().lastId);
    stream->lastNodes.push_back(own);
  }
  *nodes = stream->lastNodes.data();
  *count = stream->lastNodes.size();
}

void graphDestroy(GraphHandle handle) {
  machine().objects.erase(machine().get<Graph>(handle)->id);
}

void graphInstantiate(ExecutableHandle *result, GraphHandle handle,
                      unsigned long long flags) {
  require(flags == 0, Code::NotSupported, "the stand-in knows no such flag");
  auto executable = std::make_shared<Executable>();
  executable->nodes = machine().get<Graph>(handle)->nodes;
  executable->source = machine().get<Graph>(handle);
  for (size_t position = 0; const Node &node : executable->nodes) {
    executable->chains[node.stream] = ++machine().lastId;
    executable->positions[node.handle] = position++;
  }
  *result = machine().add<ExecutableHandle>(executable, machine().current());
}

void graphSetKernelNode(ExecutableHandle handle, NodeHandle nodeHandle,
                        const KernelNodeParameters *parameters) {
  auto executable = machine().get<Executable>(handle);
  require(nodeHandle && executable->positions.contains(nodeHandle) &&
              !executable->source.expired(),
          Code::InvalidValue,
          "the node is not in the live graph that was instantiated");
  Node &node = executable->nodes[executable->positions[nodeHandle]];
  require(node.operation.name.starts_with("kernel "), Code::InvalidValue,
          "the node is no launch");
  node.operation = prepareLaunch(*parameters, node.device);
}

void graphLaunch(ExecutableHandle handle, StreamHandle streamHandle) {
  machine().current();
  auto executable = machine().get<Executable>(handle);
  auto stream = streamOf(streamHandle);
  stream->requireNoCapture();
  for (const Node &node : executable->nodes)
    if (node.event)
      machine().get<Event>(node.event);

  std::ranges::copy(executable->lastLaunch, std::back_inserter(stream->works));
  stream->enqueue({});
  WorkList works;
  for (const Node &node : executable->nodes) {
    WorkList dependencies = stream->works;
    for (size_t index : node.dependencies)
      dependencies.push_back(works[index]);
    works.push_back(machine().scheduler.submit(node.operation, stream->device,
                                               executable->chains[node.stream],
                                               std::move(dependencies)));
    if (node.event)
      static_cast<Position &>(*machine().get<Event>(node.event)) = {
          {works.back()}};
  }
  std::ranges::copy(works, std::back_inserter(stream->works));
  stream->enqueue({});
  executable->lastLaunch = stream->works;
}

void graphExecDestroy(ExecutableHandle handle) {
  machine().objects.erase(machine().get<Executable>(handle)->id);
}

} // namespace standin::calls
