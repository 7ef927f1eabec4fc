// Simulated streams and events, and the graph that a capture is building.

#pragma once

#include "SimulatedMachine.h"

#include <set>

namespace standin {

struct Node {
  Operation operation;
  int device;
  /// The id of the stream that it was captured from.
  uint64_t stream;
  /// The indices of the nodes that must end before this one starts.
  std::set<size_t> dependencies;
  /// The id of the event that it records, or 0.
  uint64_t event = 0;
  /// It has a handle only once that has been asked for.
  NodeHandle handle = nullptr;
};

struct Capture {
  uint64_t origin;
  std::vector<Node> nodes;
  bool isOpen = true, isInvalid = false;
};

/// A place in the order of work: after `works`, or in a capture, after `nodes`.
struct Position {
  WorkList works;
  std::shared_ptr<Capture> capture;
  std::set<size_t> nodes;
};

struct Stream : Object, Position {
  const char *kind() const override { return "a stream"; }

  void enqueue(Operation operation, uint64_t event = 0);
  /// Like `require`, but a broken rule also invalidates the capture, if any.
  void requireInCapture(bool rule, Code code, const char *reason) const;
  void requireNoCapture() const;

  /// Whether it synchronises with the legacy default stream.
  bool isBlocking = false;
  /// The handles that cuStreamGetCaptureInfo last returned.
  std::vector<NodeHandle> lastNodes;
};

/// Returns the stream of a handle, which may be that of a default stream.
std::shared_ptr<Stream> streamOf(StreamHandle handle);

/// Checks a launch in the context of `device`, and copies its parameters.
Operation prepareLaunch(const KernelNodeParameters &given, int device);

struct Event : Object, Position {
  const char *kind() const override { return "an event"; }

  bool hasTiming = true;
};

} // namespace standin
