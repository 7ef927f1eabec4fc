// Compares the dependencies between random units of GPU work with a check of
// all pairs.

#include "Runtime/Cuda/Dependencies.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace dagplan::runtime::gpu {
namespace {

constexpr size_t workCount = 24;
using Ancestors = std::vector<std::bitset<workCount>>;

bool overlap(std::span<const Range> first, std::span<const Range> second) {
  for (Range a : first)
    for (Range b : second)
      if (std::max(a.begin, b.begin) <
          std::min(a.begin + a.bytes, b.begin + b.bytes))
        return true;
  return false;
}

TEST(Dependencies, OrderExactlyWhatConflicts) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Work> works(workCount);
    for (Work &work : works)
      for (std::vector<Range> *ranges : {&work.reads, &work.writes})
        for (size_t k = random() % 3; k > 0; --k)
          ranges->push_back({random() % 100, int64_t(random() % 12)});

    std::vector<std::vector<size_t>> dependencies = findDependencies(works);
    Ancestors found(workCount), expected(workCount);
    for (size_t k = 0; k < workCount; ++k) {
      for (size_t j : dependencies[k])
        found[k] = (found[k] | found[j]).set(j);
      for (size_t j = 0; j < k; ++j)
        if (overlap(works[j].writes, works[k].reads) ||
            overlap(works[j].writes, works[k].writes) ||
            overlap(works[j].reads, works[k].writes))
          expected[k] = (expected[k] | expected[j]).set(j);
    }
    ASSERT_EQ(found, expected) << "trial " << trial;
  }
}

} // namespace
} // namespace dagplan::runtime::gpu
