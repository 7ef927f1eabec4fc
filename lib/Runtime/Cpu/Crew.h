#pragma once

#include "Runtime/Core/Pages.h"
#include "dagplan/Runtime/Cpu/ThreadPool.h"

namespace dagplan::runtime {

/// Threads, and memory whose contents last for one step. The jobs of a process
/// take turns with them, so only steps that run at once need a crew each.
struct Crew {
  explicit Crew(int threads) : pool(threads) {}

  ThreadPool pool;
  Pages scratch, arena;
};

/// Where crews rest between steps. The last user to leave ends them, and the
/// child of a fork, which has none of their threads, starts without any.
class CrewRoom {
public:
  CrewRoom();
  CrewRoom(const CrewRoom &) = delete;
  CrewRoom &operator=(const CrewRoom &) = delete;
  ~CrewRoom();

  /// An idle crew of that size, or a new one.
  static std::unique_ptr<Crew> take(int threads);
  static void giveBack(std::unique_ptr<Crew> crew);
};

} // namespace dagplan::runtime
