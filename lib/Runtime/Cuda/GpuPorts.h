// Gives access to a GPU rank's inputs and outputs, from the host or as arrays
// that stay on the GPU.

#pragma once

#include "HostCopies.h"
#include "dagplan/Runtime/Cuda/GpuBuffer.h"

namespace dagplan::runtime::gpu {

/// Holds the memory of each movable buffer, which is the caller's array or a
/// block of the pool. In these functions, `parity` is that of the step.
class GpuPorts {
public:
  GpuPorts(const format::RankPlan &plan, GpuMemory &memory,
           std::shared_ptr<GpuQueue> queue);

  /// These implement Engine's functions of the same names.
  void write(format::BufferId id, int64_t parity, int64_t offset,
             std::span<const char> bytes);
  void read(format::BufferId id, int64_t parity, int64_t offset,
            std::span<char> bytes);
  char *view(format::BufferId id, int64_t parity, bool mayBeEdited);
  std::shared_ptr<GpuBuffer> place(format::BufferId id, const ArrayView &array);
  void lend(format::BufferId id, int64_t parity,
            const std::shared_ptr<GpuBuffer> &array);
  std::shared_ptr<GpuBuffer> share(format::BufferId id, int64_t parity);
  void releaseArrays();

  /// Gives each output memory that no array is using, and gathers `outcomes`.
  /// Throws if an input comes from a step that is known to have failed.
  void beforeStep();

  /// The queued steps on which the results of the last step depend.
  Outcomes outcomes;

private:
  struct Slot {
    std::shared_ptr<GpuBuffer> buffer;
    /// Whether the caller has seen the buffer, so that it must not change.
    bool isShared = false;
  };

  Range rangeOf(format::BufferId id, int64_t parity) const;
  void hold(format::BufferId id, Slot slot);
  /// Returns memory for a movable buffer that only this rank has.
  GpuBuffer &own(format::BufferId id);

  const format::RankPlan &plan;
  GpuMemory &memory;
  std::shared_ptr<GpuQueue> queue;
  HostCopies copies;
  /// This has an entry for each movable buffer.
  std::map<format::BufferId, Slot> slots;
};

} // namespace dagplan::runtime::gpu
