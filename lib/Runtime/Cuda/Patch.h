// Gives a CUDA graph the addresses of new arguments, without capturing it
// again.

#pragma once

#include "dagplan/Runtime/Cuda/GpuQueue.h"

namespace dagplan::runtime::gpu {

/// An address within memory that can move between steps.
struct MovableAddress {
  const cuda::DevicePointer *base;
  uint64_t offset;
};

/// The arguments of one launch, of which some are movable addresses.
struct Patch {
  /// Launches the kernel on a stream that is being captured, and notes its
  /// node.
  void capture(cuda::StreamHandle stream);
  /// Updates the later launches of `graph`, if any address has moved.
  void apply(cuda::ExecutableHandle graph, GpuQueue &queue);

  std::vector<uint64_t> words;
  /// The position of each word that moves, and where it points.
  std::vector<std::pair<size_t, MovableAddress>> addresses;
  bool isStale = true;

  /// The words are either a table at this address, or the parameter of
  /// `kernel`.
  cuda::DevicePointer table = 0;
  const cuda::Gpu *gpu = nullptr;
  cuda::KernelNodeParameters kernel{};
  cuda::NodeHandle node = nullptr;
};

} // namespace dagplan::runtime::gpu
