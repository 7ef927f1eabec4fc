// Keeps the least, median and greatest time of a run's steps in bounded memory.

#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <vector>

namespace dagplan::runtime {

/// Beyond a million steps, the median is that of an evenly spaced sample.
class StepTimes {
public:
  struct Summary {
    double min, median, max;
  };

  explicit StepTimes(int64_t steps) : stride(steps / 1'000'000 + 1) {
    sample.reserve(steps / stride + 1);
  }

  void add(double seconds) {
    min = std::min(min, seconds);
    max = std::max(max, seconds);
    if (count++ % stride == 0)
      sample.push_back(seconds);
  }

  Summary summarize() {
    assert(count > 0 && "a run takes at least one step");
    std::ranges::sort(sample);
    size_t size = sample.size();
    return {min, (sample[(size - 1) / 2] + sample[size / 2]) / 2, max};
  }

private:
  int64_t stride, count = 0;
  double min = INFINITY, max = 0;
  std::vector<double> sample;
};

} // namespace dagplan::runtime
