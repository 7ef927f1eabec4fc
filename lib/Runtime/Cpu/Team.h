#pragma once

#include "Crew.h"

namespace dagplan::runtime {

/// The threads of a job and their tile scratch, shared by all its ranks. They
/// are borrowed for one step at a time.
class Team {
public:
  Team(int threads, int64_t scratchBytes, int64_t arenaBytes);

  /// `pool`, `scratch`, `arena` and `copy` work only while one of these lives.
  class Shift {
  public:
    explicit Shift(Team &team);
    Shift(const Shift &) = delete;
    Shift &operator=(const Shift &) = delete;
    ~Shift() { CrewRoom::giveBack(std::move(team.crew)); }

  private:
    Team &team;
  };

  int size() const { return threads; }
  /// How many threads pay off for `pieces` of work that take one `seconds`.
  int threadsFor(double seconds, int64_t pieces) const;

  ThreadPool &pool() const { return crew->pool; }
  char *scratch(int thread) const {
    return crew->scratch.data() + thread * scratchStride;
  }
  char *arena() const { return crew->arena.data(); }

  void copy(char *to, const char *from, int64_t bytes) const;

private:
  int threads;
  int64_t scratchStride, arenaBytes;
  CrewRoom room;
  std::unique_ptr<Crew> crew;
};

/// Round figures for one core, good enough to tell small work from large.
constexpr double flopsPerSecond = 2e10, bytesPerSecond = 2e10;

} // namespace dagplan::runtime
