#include "Team.h"

#include "dagplan/Support/Array.h"

#include <algorithm>
#include <cstring>

namespace dagplan::runtime {

// The page between two threads' scratch keeps their prefetchers apart.
Team::Team(int threads, int64_t scratchBytes)
    : pool(threads), scratchStride(alignUp(scratchBytes, 4096) + 4096),
      scratchPages(std::min(scratchStride, INT64_MAX / threads) * threads,
                   "the threads' tiles") {}

int Team::threadsFor(double seconds, int64_t pieces) const {
  // Several times what it costs to hand work to a spinning thread.
  constexpr double leastSecondsPerThread = 4e-6;
  double useful =
      std::min(seconds / leastSecondsPerThread, static_cast<double>(pieces));
  return static_cast<int>(std::clamp<double>(useful, 1, pool.size()));
}

void Team::copy(char *to, const char *from, int64_t bytes) {
  constexpr int64_t block = 1 << 16;
  int64_t blocks = (bytes + block - 1) / block;
  int threads = threadsFor(static_cast<double>(bytes) / bytesPerSecond, blocks);
  pool.run(blocks, threads, [&](int64_t begin, int64_t end, int) {
    std::memcpy(to + begin * block, from + begin * block,
                std::min(end * block, bytes) - begin * block);
  });
}

} // namespace dagplan::runtime
