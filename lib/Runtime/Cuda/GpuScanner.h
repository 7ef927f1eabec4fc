// Scans a GPU rank's results on the GPU, so that only a flag for each comes to
// the host.

#pragma once

#include "GpuMemory.h"
#include "Runtime/Core/ResultScanner.h"

namespace dagplan::runtime::gpu {

/// All work is done by the rank's first GPU, which reaches the memory of the
/// others.
class GpuScanner final : public ResultScanner {
public:
  /// `flips` is the engine's correction to the parity of steps. It and the
  /// other arguments must outlive the scanner.
  GpuScanner(const format::RankPlan &plan, const GpuMemory &memory,
             const cuda::Gpu &gpu, GpuPool &pool, cuda::StreamHandle stream,
             const int64_t &flips, CheckMode mode);

  /// Copies each state that the step will update in place.
  void beforeStep(int64_t step);

  void scanStep(int64_t step, std::vector<bool> &found) override;
  bool holds(format::BufferId id, int64_t step, CheckMode forbids) override;
  void undoUpdates(format::BufferId id, std::span<char> bytes) override;

private:
  /// Starts a scan, which sets the Fault at `slot` if it finds something.
  void launch(format::BufferId id, int64_t step, CheckMode forbids,
              size_t slot);
  Fault &faultAt(size_t slot) const {
    return reinterpret_cast<Fault *>(faults.get())[slot];
  }

  const format::RankPlan &plan;
  const GpuMemory &memory;
  const cuda::Gpu &gpu;
  cuda::FunctionHandle kernel;
  cuda::StreamHandle stream;
  const int64_t &flips;
  CheckMode mode;
  std::vector<format::BufferId> watched;
  cuda::PinnedMemory faults;
  std::map<format::BufferId, cuda::DeviceMemory> oldStates;
};

} // namespace dagplan::runtime::gpu
