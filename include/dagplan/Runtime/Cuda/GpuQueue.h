// The one stream on which all jobs of a process queue their work for a GPU,
// with the memory that they share and the failures that nobody has seen yet.

#pragma once

#include "dagplan/Runtime/Cuda/MemoryPool.h"
#include "dagplan/Support/Hash.h"

#include <functional>
#include <span>

namespace dagplan::runtime::gpu {

/// The result of a step that was queued and can fail. Its queue guards it.
struct Outcome {
  /// Returns the error of the finished step, or "". It is null once it has been
  /// called.
  std::function<std::string()> examine;
  std::string error;
};

/// The steps that must all have succeeded for a value to be right.
using Outcomes = std::vector<std::shared_ptr<Outcome>>;

/// A rank with several devices uses the queue of its first. Any thread may call
/// it.
class GpuQueue {
public:
  /// Returns the queue of a GPU, which lasts as long as something holds it.
  static std::shared_ptr<GpuQueue> of(int ordinal);
  explicit GpuQueue(int ordinal);
  ~GpuQueue();

  const cuda::Gpu &gpu() const { return own; }
  cuda::StreamHandle stream() const { return work.get(); }
  MemoryPool &pool() { return memory; }

  /// Queues a copy between addresses on GPUs or in pinned memory.
  void copy(cuda::DevicePointer to, cuda::DevicePointer from, int64_t bytes);
  /// Copies between any two addresses, and waits for the copy.
  void copyAndWait(cuda::DevicePointer to, cuda::DevicePointer from,
                   int64_t bytes);
  /// The caller may reuse `bytes` at once. Only a large copy waits for the GPU.
  void upload(cuda::DevicePointer to, std::span<const char> bytes);
  /// Returns an event that follows all work so far.
  cuda::Event mark();

  /// Returns a block with these bytes, which all who ask for the same share.
  Block constant(const BlockKind &kind, std::string_view bytes);

  /// Records a step that has just been queued. The caller must `resolve` it
  /// before `examine` becomes invalid.
  std::shared_ptr<Outcome> expect(std::function<std::string()> examine);
  /// Examines a step, which must have finished.
  void resolve(const std::shared_ptr<Outcome> &outcome);
  /// Adds those of `more` that may have failed to `outcomes`.
  void merge(Outcomes &outcomes, const Outcomes &more);
  /// Throws the error of the first of `outcomes` that is known to have failed.
  void throwIfFailed(const Outcomes &outcomes);
  /// Waits for all work. It then throws the first error that has not been
  /// thrown yet, or else that of any of `outcomes`.
  void wait(const Outcomes &outcomes = {});
  /// Waits only if any of `outcomes` is unknown, and throws only their errors.
  void confirm(const Outcomes &outcomes);

  /// Makes `releaseRetired` call `release` once the work so far has finished.
  void retire(std::function<void()> release);
  /// The caller must hold no lock, since the calls go to other libraries.
  void releaseRetired();

private:
  void finishWork();

  cuda::Gpu own;
  cuda::Stream work;
  MemoryPool memory;
  std::mutex mutex;
  /// Small uploads pass through this memory, of which `stagedBytes` are taken.
  cuda::PinnedMemory staging;
  int64_t stagedBytes = 0;
  std::map<std::pair<BlockKind, Hash>,
           std::pair<cuda::DevicePointer, std::weak_ptr<void>>>
      constants;
  Outcomes unknown;
  std::shared_ptr<Outcome> unreported;
  std::vector<std::pair<cuda::Event, std::function<void()>>> retired;
};

} // namespace dagplan::runtime::gpu
