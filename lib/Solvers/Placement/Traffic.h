// The cost model of placement: the bytes that each device touches in one task,
// for one choice of shares.

#pragma once

#include "Candidates.h"

namespace dagplan::placement {

class Traffic {
public:
  Traffic(const Task &task, const Shares &shares, int64_t devices,
          int64_t pageBytes);

  /// A tensor that is not `placed` yet is taken to lie where it is needed.
  void add(const Traversal &traversal, const Tensor &tensor,
           const Candidate *placed);
  void add(const Gather &gather, const Tensor &tensor, const Candidate *placed);

  int64_t remoteBytes() const;
  /// Returns the time of the slowest device, in units of one local byte.
  double time() const;

private:
  struct Device {
    int64_t rows = 0, launches = 0, bytes = 0, remoteBytes = 0;
  };

  const Task &task;
  const Shares &shares;
  int64_t pageBytes;
  std::vector<Device> devices;
};

} // namespace dagplan::placement
