// Lets the host access a GPU rank's inputs and outputs between steps.

#pragma once

#include "Dependencies.h"
#include "GpuMemory.h"

namespace dagplan::runtime::gpu {

/// An array is copied to the host only when it is asked for, and is copied back
/// only if the caller may have edited it.
class HostCopies {
public:
  explicit HostCopies(GpuQueue &queue) : queue(queue) {}

  /// In these three, `array` is the range of the whole array on the GPU.
  void write(Range array, int64_t offset, std::span<const char> bytes);
  void read(Range array, int64_t offset, std::span<char> bytes) const;
  char *view(Range array, bool mayBeEdited);

  /// Drops the copy of an array that has moved or changed.
  void forget(cuda::DevicePointer address) { copies.erase(address); }

  /// Uploads the copies that may have been edited, and marks all copies as
  /// stale.
  void beforeStep();

private:
  struct Copy {
    std::vector<char> bytes;
    bool isCurrent = false, mayBeEdited = false;
  };

  GpuQueue &queue;
  /// The key is an address and not a buffer, because a state's input and the
  /// last step's output are two buffers with the same memory.
  std::map<cuda::DevicePointer, Copy> copies;
};

} // namespace dagplan::runtime::gpu
