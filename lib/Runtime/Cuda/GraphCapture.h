// Builds a CUDA graph from a list of work, in which independent items can
// overlap.

#pragma once

#include "Dependencies.h"
#include "GpuPool.h"
#include "Patch.h"

namespace dagplan::runtime::gpu {

/// A graph for the grid's first GPU, which has the effect of doing some works
/// in order.
class CapturedGraph {
public:
  /// Each device does at most `streams` of the works at once.
  CapturedGraph(const Grid &grid, std::span<const Work> works, int streams);

  /// Queues it with the addresses of the moment. The queue's GPU must be
  /// current.
  void launch(GpuQueue &queue);

private:
  /// The nodes that patches name belong to this graph, so it is kept.
  cuda::Graph graph;
  cuda::Executable executable;
  std::vector<std::shared_ptr<Patch>> patches;
};

} // namespace dagplan::runtime::gpu
