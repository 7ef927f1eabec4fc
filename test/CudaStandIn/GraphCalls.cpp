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
  auto stream = machine().get<Stream>(handle);
  require(mode == CaptureMode::Relaxed, Code::NotSupported,
          "the stand-in knows only relaxed capture");
  require(!stream->capture, Code::IllegalState, "the stream is captured");
  stream->capture = std::make_shared<Capture>(stream->id);
}

void streamEndCapture(StreamHandle handle, GraphHandle *result) {
  auto origin = machine().get<Stream>(handle);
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

void graphDestroy(GraphHandle handle) {
  machine().objects.erase(machine().get<Graph>(handle)->id);
}

void graphInstantiate(ExecutableHandle *result, GraphHandle handle,
                      unsigned long long flags) {
  require(flags == 0, Code::NotSupported, "the stand-in knows no such flag");
  auto executable = std::make_shared<Executable>();
  executable->nodes = machine().get<Graph>(handle)->nodes;
  for (const Node &node : executable->nodes)
    executable->chains[node.stream] = ++machine().lastId;
  *result = machine().add<ExecutableHandle>(executable, machine().current());
}

void graphLaunch(ExecutableHandle handle, StreamHandle streamHandle) {
  machine().current();
  auto executable = machine().get<Executable>(handle);
  auto stream = machine().get<Stream>(streamHandle);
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
