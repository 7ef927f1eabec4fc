// Moves an array's bytes to and from its GPU, and orders other streams behind
// the work that computes them.

#include "dagplan/Runtime/Cuda/GpuBuffer.h"

#include <algorithm>
#include <cassert>

namespace dagplan::runtime::gpu {

GpuBuffer::GpuBuffer(std::shared_ptr<GpuQueue> given, BlockKind wanted)
    : queue(std::move(given)), kind(std::move(wanted)) {
  if (kind.bytes > 0)
    block = queue->pool().take(kind);
}

GpuBuffer::GpuBuffer(std::shared_ptr<GpuQueue> given,
                     cuda::DevicePointer address, int64_t bytes,
                     std::function<void()> release)
    : queue(std::move(given)), kind{bytes, {queue->gpu().ordinal()}},
      block{address}, release(std::move(release)) {
  assert(isBorrowed());
}

// NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded by now.
GpuBuffer::~GpuBuffer() {
  if (isBorrowed())
    queue->retire(std::move(release));
  else if (block.owner)
    queue->pool().giveBack(kind, std::move(block), wasExported);
}

void GpuBuffer::upload(const ArrayView &array) {
  assert(std::ssize(array.bytes) == kind.bytes);
  if (array.dtype != DType::Bool)
    return queue->upload(address(), array.bytes);
  std::vector<char> bools(array.bytes.size());
  std::ranges::transform(array.bytes, bools.begin(),
                         [](char byte) { return byte != 0; });
  queue->upload(address(), bools);
}

void GpuBuffer::read(int64_t offset, std::span<char> bytes) const {
  assert(offset >= 0 && offset + std::ssize(bytes) <= kind.bytes);
  queue->copyAndWait(cuda::addressOf(bytes.data()), address() + offset,
                     std::ssize(bytes));
  queue->wait(outcomes);
}

void GpuBuffer::copyTo(GpuQueue &target, cuda::DevicePointer to,
                       Outcomes &theirs) const {
  if (&target == queue.get()) {
    target.merge(theirs, outcomes);
    return target.copy(to, address(), kind.bytes);
  }
  // Nothing orders two queues. Their GPUs may also lack the links to reach each
  // other's pages, so the bytes pass through the host.
  std::vector<char> bytes(kind.bytes);
  queue->confirm(outcomes);
  queue->copyAndWait(cuda::addressOf(bytes.data()), address(), kind.bytes);
  target.upload(to, bytes);
}

void GpuBuffer::exportTo(cuda::StreamHandle stream) {
  // The other library could not report that a step has failed.
  queue->confirm(outcomes);
  wasExported = true;
  if (!stream || stream == queue->stream())
    return;
  cuda::Event filled = queue->mark();
  cuda::Current current(queue->gpu());
  cuda::driver().streamWaitEvent(stream, filled.get(), 0);
}

} // namespace dagplan::runtime::gpu
