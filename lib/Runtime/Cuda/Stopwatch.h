// Times operations on one stream with a pair of CUDA events.

#pragma once

#include "Dependencies.h"

namespace dagplan::runtime::gpu {

class Stopwatch {
public:
  explicit Stopwatch(const cuda::Gpu &gpu)
      : gpu(&gpu), before(cuda::makeEvent(gpu, 0)),
        after(cuda::makeEvent(gpu, 0)) {}

  /// Adds the recording of an event before and after `operations`. `flags` are
  /// those of cuEventRecordWithFlags.
  void surround(std::vector<Operation> &operations, unsigned flags) const {
    auto record = [flags](const cuda::Event &event) {
      return [flags, event = event.get()](cuda::StreamHandle stream) {
        cuda::driver().eventRecord(event, stream, flags);
      };
    };
    operations.insert(operations.begin(), record(before));
    operations.emplace_back(record(after));
  }

  cuda::EventHandle end() const { return after.get(); }

  /// The operations must have finished.
  double seconds() const {
    cuda::Current current(*gpu);
    float milliseconds = 0;
    cuda::driver().eventElapsedTime(&milliseconds, before.get(), after.get());
    return milliseconds / 1e3;
  }

private:
  const cuda::Gpu *gpu;
  cuda::Event before, after;
};

} // namespace dagplan::runtime::gpu
