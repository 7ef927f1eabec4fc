#pragma once

#include "Pages.h"
#include "dagplan/Runtime/ThreadPool.h"

namespace dagplan::runtime {

/// The threads of a process and their tile scratch, shared by all its ranks.
class Team {
public:
  Team(int threads, int64_t scratchBytes);

  /// How many threads pay off for `pieces` of work that take one `seconds`.
  int threadsFor(double seconds, int64_t pieces) const;

  char *scratch(int thread) const {
    return scratchPages.data() + thread * scratchStride;
  }

  void copy(char *to, const char *from, int64_t bytes);

  ThreadPool pool;

private:
  int64_t scratchStride;
  Pages scratchPages;
};

/// Round figures for one core, good enough to tell small work from large.
constexpr double flopsPerSecond = 2e10, bytesPerSecond = 2e10;

} // namespace dagplan::runtime
