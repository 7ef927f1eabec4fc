// The memory of an array that lies on GPUs and belongs to no job.

#pragma once

#include "dagplan/Runtime/Cuda/GpuQueue.h"
#include "dagplan/Support/Array.h"

#include <atomic>

namespace dagplan::runtime::gpu {

/// It is filled once, by work on its queue, and never changes after it has been
/// handed out. It may be destroyed while that queue still has work for it.
class GpuBuffer {
public:
  /// Takes memory from the queue's pool.
  GpuBuffer(std::shared_ptr<GpuQueue> queue, BlockKind kind);
  /// Borrows another library's memory. The queue calls `release` once it has
  /// finished with it.
  GpuBuffer(std::shared_ptr<GpuQueue> queue, cuda::DevicePointer address,
            int64_t bytes, std::function<void()> release);
  GpuBuffer(const GpuBuffer &) = delete;
  ~GpuBuffer();

  cuda::DevicePointer address() const { return block.address; }
  bool isBorrowed() const { return bool(release); }

  /// Fills it from the host. Any nonzero byte of a bool becomes 1.
  void upload(const ArrayView &array);
  /// Waits for the queue and throws as `GpuQueue::wait` does.
  void read(int64_t offset, std::span<char> bytes) const;
  /// Queues a copy of all its bytes on `target`, and adds the steps that they
  /// depend on to `theirs`.
  void copyTo(GpuQueue &target, cuda::DevicePointer to, Outcomes &theirs) const;
  /// Prepares for another library to read it. The later work of `stream` waits
  /// for the value, unless that is null.
  void exportTo(cuda::StreamHandle stream);

  const std::shared_ptr<GpuQueue> queue;
  const BlockKind kind;
  /// The queued steps from which its value comes.
  Outcomes outcomes;

private:
  Block block;
  std::function<void()> release;
  std::atomic<bool> wasExported = false;
};

} // namespace dagplan::runtime::gpu
