// Decides which arrays kernels can use where they are, and tracks the queued
// steps that each value depends on.

#include "GpuPorts.h"

#include "dagplan/Support/Fail.h"

#include <utility>

using namespace dagplan::format;

namespace dagplan::runtime::gpu {

GpuPorts::GpuPorts(const RankPlan &plan, GpuMemory &memory,
                   std::shared_ptr<GpuQueue> given)
    : plan(plan), memory(memory), queue(std::move(given)), copies(*queue) {
  for (BufferId id = 0; id < std::ssize(plan.buffers); ++id)
    if (memory.isMovable(id))
      slots.try_emplace(id);
}

Range GpuPorts::rangeOf(BufferId id, int64_t parity) const {
  return {memory.address(id, parity), byteSize(plan.buffers[id])};
}

void GpuPorts::hold(BufferId id, Slot slot) {
  copies.forget(memory.address(id, 0));
  memory.move(id, slot.buffer ? slot.buffer->address() : 0);
  slots.at(id) = std::move(slot);
}

GpuBuffer &GpuPorts::own(BufferId id) {
  Slot &slot = slots.at(id);
  if (!slot.buffer || slot.isShared) {
    // The old block may serve again if the caller has dropped it.
    hold(id, {});
    hold(id, {std::make_shared<GpuBuffer>(queue, memory.kindOf(id))});
  }
  slot.buffer->outcomes.clear();
  return *slot.buffer;
}

void GpuPorts::write(BufferId id, int64_t parity, int64_t offset,
                     std::span<const char> bytes) {
  if (!memory.isMovable(id))
    return copies.write(rangeOf(id, parity), offset, bytes);
  cuda::DevicePointer address = own(id).address();
  copies.forget(address);
  queue->upload(address + offset, bytes);
}

void GpuPorts::read(BufferId id, int64_t parity, int64_t offset,
                    std::span<char> bytes) {
  queue->confirm(outcomes);
  copies.read(rangeOf(id, parity), offset, bytes);
}

char *GpuPorts::view(BufferId id, int64_t parity, bool mayBeEdited) {
  queue->confirm(outcomes);
  return copies.view(rangeOf(id, parity), mayBeEdited);
}

std::shared_ptr<GpuBuffer> GpuPorts::place(BufferId id,
                                           const ArrayView &array) {
  auto buffer = std::make_shared<GpuBuffer>(queue, memory.kindOf(id));
  buffer->upload(array);
  return buffer;
}

void GpuPorts::lend(BufferId id, int64_t parity,
                    const std::shared_ptr<GpuBuffer> &array) {
  if (array->kind.bytes == 0)
    return;
  // A value from a step that has failed would spoil the states for good.
  if (!plan.states.empty() || !memory.isMovable(id))
    array->queue->confirm(array->outcomes);
  if (!memory.isMovable(id)) {
    copies.forget(memory.address(id, parity));
    return array->copyTo(*queue, memory.address(id, parity), outcomes);
  }
  if (array->queue == queue && memory.isReachable(array->kind) &&
      array->address() % alignment == 0)
    return hold(id, {array, true});
  GpuBuffer &copy = own(id);
  copies.forget(copy.address());
  array->copyTo(*queue, copy.address(), copy.outcomes);
}

std::shared_ptr<GpuBuffer> GpuPorts::share(BufferId id, int64_t parity) {
  auto slot = slots.find(id);
  if (slot != slots.end() && !slot->second.buffer)
    fail("the output is an input whose binding has failed since the step");
  // Another library may write to its memory, and a result must not change.
  if (slot != slots.end() && !slot->second.buffer->isBorrowed()) {
    if (!std::exchange(slot->second.isShared, true))
      slot->second.buffer->outcomes = outcomes;
    return slot->second.buffer;
  }
  auto copy = std::make_shared<GpuBuffer>(queue, memory.kindOf(id));
  queue->copy(copy->address(), memory.address(id, parity), copy->kind.bytes);
  copy->outcomes = outcomes;
  return copy;
}

void GpuPorts::releaseArrays() {
  for (const auto &[id, slot] : slots)
    hold(id, {});
}

void GpuPorts::beforeStep() {
  copies.beforeStep();
  Outcomes earlier = std::exchange(outcomes, {});
  if (!plan.states.empty())
    queue->merge(outcomes, earlier);
  for (const auto &[id, slot] : slots) {
    if (plan.buffers[id].space == Space::Output)
      own(id);
    else if (slot.buffer)
      queue->merge(outcomes, slot.buffer->outcomes);
  }
  queue->throwIfFailed(outcomes);
}

} // namespace dagplan::runtime::gpu
