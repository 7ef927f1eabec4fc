// Launches the kernel that tests the bits of results, and keeps copies of the
// states that a step overwrites.

#include "GpuScanner.h"

#include <algorithm>

using namespace dagplan::format;

namespace dagplan::runtime::gpu {

GpuScanner::GpuScanner(const RankPlan &plan, const GpuMemory &memory,
                       const cuda::Gpu &gpu, GpuPool &pool,
                       cuda::StreamHandle stream, const int64_t &flips,
                       CheckMode mode)
    : plan(plan), memory(memory), gpu(gpu),
      kernel(pool.builtin(gpu, FindCarry::kernel)), stream(stream),
      flips(flips), mode(mode), watched(watchedBuffers(plan)),
      faults(cuda::allocatePinned(
          gpu, std::max<size_t>(watched.size(), 1) * sizeof(Fault),
          "the check of results")) {
  for (const Action &action : plan.actions) {
    const auto *update = std::get_if<Update>(&action);
    if (!update || oldStates.contains(update->array))
      continue;
    if (const Buffer &state = plan.buffers[update->array];
        state.space == Space::Input && byteSize(state) > 0)
      oldStates[update->array] =
          cuda::allocate(gpu, byteSize(state), "the check of results");
  }
}

void GpuScanner::beforeStep(int64_t step) {
  for (const auto &[id, copy] : oldStates)
    memory.copy(cuda::addressOf(copy.get()), memory.address(id, step ^ flips),
                byteSize(plan.buffers[id]));
}

void GpuScanner::launch(BufferId id, int64_t step, CheckMode forbids,
                        size_t slot) {
  constexpr uint64_t threads = 128;
  const Buffer &buffer = plan.buffers[id];
  BitTest test(buffer.dtype, forbids);
  uint64_t unitBytes = itemSize(realType(buffer.dtype));
  faultAt(slot) = {};
  FindCarry arguments{.units = byteSize(buffer) / unitBytes,
                      .unitBytes = unitBytes,
                      .data = memory.address(id, step ^ flips),
                      .signs = test.signs,
                      .addend = test.addend,
                      .fault = cuda::addressOf(&faultAt(slot))};
  void *parameter = &arguments;
  if (arguments.units > 0)
    cuda::driver().launchKernel(kernel, (arguments.units - 1) / threads + 1, 1,
                                1, threads, 1, 1, 0, stream, &parameter,
                                nullptr);
}

void GpuScanner::scanStep(int64_t step, std::vector<bool> &found) {
  cuda::Current current(gpu);
  for (size_t k = 0; k < watched.size(); ++k)
    launch(watched[k], step, mode, k);
  cuda::driver().streamSynchronize(stream);
  for (size_t k = 0; k < watched.size(); ++k)
    found[watched[k]] = faultAt(k).happened != 0;
}

bool GpuScanner::holds(BufferId id, int64_t step, CheckMode forbids) {
  cuda::Current current(gpu);
  launch(id, step, forbids, 0);
  cuda::driver().streamSynchronize(stream);
  return faultAt(0).happened != 0;
}

void GpuScanner::undoUpdates(BufferId id, std::span<char> bytes) {
  if (!bytes.empty())
    memory.copy(cuda::addressOf(bytes.data()),
                cuda::addressOf(oldStates.at(id).get()), std::ssize(bytes));
}

} // namespace dagplan::runtime::gpu
