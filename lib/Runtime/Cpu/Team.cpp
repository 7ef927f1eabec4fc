#include "Team.h"

#include "dagplan/Support/Array.h"

#include <algorithm>
#include <cstring>

namespace dagplan::runtime {

namespace {

void reserve(Pages &pages, int64_t bytes, std::string_view purpose) {
  if (pages.size() >= bytes)
    return;
  pages = {};
  pages = Pages(bytes, purpose);
}

} // namespace

// The page between two threads' scratch keeps their prefetchers apart.
Team::Team(int threads, int64_t scratchBytes, int64_t arenaBytes)
    : threads(threads), scratchStride(alignUp(scratchBytes, 4096) + 4096),
      arenaBytes(arenaBytes) {
  // What is lacking shows now, and the first step finds all ready.
  Shift trial(*this);
}

Team::Shift::Shift(Team &team) : team(team) {
  int threads = team.threads;
  team.crew = CrewRoom::take(threads);
  reserve(team.crew->scratch,
          std::min(team.scratchStride, INT64_MAX / threads) * threads,
          "the threads' tiles");
  reserve(team.crew->arena, team.arenaBytes, "the arrays");
}

int Team::threadsFor(double seconds, int64_t pieces) const {
  // Several times what it costs to hand work to a spinning thread.
  constexpr double leastSecondsPerThread = 4e-6;
  double useful =
      std::min(seconds / leastSecondsPerThread, static_cast<double>(pieces));
  return static_cast<int>(std::clamp<double>(useful, 1, threads));
}

void Team::copy(char *to, const char *from, int64_t bytes) const {
  constexpr int64_t block = 1 << 16;
  int64_t blocks = (bytes + block - 1) / block;
  int useful = threadsFor(static_cast<double>(bytes) / bytesPerSecond, blocks);
  pool().run(blocks, useful, [&](int64_t begin, int64_t end, int) {
    std::memcpy(to + begin * block, from + begin * block,
                std::min(end * block, bytes) - begin * block);
  });
}

} // namespace dagplan::runtime
