// Sets the parameters of a graph's kernel nodes, and rewrites tables of
// arguments. Neither affects the launches that are already queued.

#include "Patch.h"

#include "dagplan/Support/Fail.h"

#include <optional>
#include <utility>

namespace dagplan::runtime::gpu {

void Patch::capture(cuda::StreamHandle stream) {
  void *parameter = words.data();
  auto [gridX, gridY, gridZ, blockX, blockY, blockZ] = kernel.extents;
  cuda::driver().launchKernel(kernel.function, gridX, gridY, gridZ, blockX,
                              blockY, blockZ, kernel.sharedBytes, stream,
                              &parameter, nullptr);
  // What the stream's next node would depend on is the node just added.
  cuda::CaptureStatus status{};
  const cuda::NodeHandle *last = nullptr;
  size_t count = 0;
  cuda::driver().streamGetCaptureInfo(stream, &status, nullptr, nullptr, &last,
                                      &count);
  if (status != cuda::CaptureStatus::Active || count != 1)
    fail("the driver has not captured a launch as one node of a graph");
  node = *last;
}

void Patch::apply(cuda::ExecutableHandle graph, GpuQueue &queue) {
  for (const auto &[position, address] : addresses) {
    uint64_t now = *address.base + address.offset;
    isStale |= std::exchange(words[position], now) != now;
  }
  if (!isStale)
    return;
  if (table) {
    queue.upload(table, {reinterpret_cast<const char *>(words.data()),
                         words.size() * sizeof(uint64_t)});
  } else {
    // The queue's own GPU is current already.
    std::optional<cuda::Current> current;
    if (gpu->ordinal() != queue.gpu().ordinal())
      current.emplace(*gpu);
    void *parameter = words.data();
    cuda::KernelNodeParameters updated = kernel;
    updated.parameters = &parameter;
    cuda::driver().graphSetKernelNode(graph, node, &updated);
  }
  isStale = false;
}

} // namespace dagplan::runtime::gpu
