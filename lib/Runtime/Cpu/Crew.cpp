#include "Crew.h"

#include <algorithm>
#include <ranges>

#include <pthread.h>

namespace dagplan::runtime {
namespace {

struct Idle {
  std::mutex mutex;
  std::vector<std::unique_ptr<Crew>> crews;
  int64_t users = 0;
};

/// Never destroyed, because jobs may outlive the static objects.
Idle &idle = *new Idle;

/// The child leaks the crews. Nothing is locked before a fork, because a
/// caller's own handler may wait there for a step to end.
[[maybe_unused]] const int forkHandler = pthread_atfork(nullptr, nullptr, [] {
  int64_t users = idle.users;
  std::construct_at(&idle)->users = users;
});

} // namespace

CrewRoom::CrewRoom() {
  std::scoped_lock lock(idle.mutex);
  ++idle.users;
}

CrewRoom::~CrewRoom() {
  std::scoped_lock lock(idle.mutex);
  if (--idle.users == 0)
    idle.crews.clear();
}

std::unique_ptr<Crew> CrewRoom::take(int threads) {
  {
    std::scoped_lock lock(idle.mutex);
    std::vector<std::unique_ptr<Crew>> &crews = idle.crews;
    // The one that worked last is the warmest.
    for (std::unique_ptr<Crew> &crew : std::views::reverse(crews))
      if (crew->pool.size() == threads) {
        std::unique_ptr<Crew> taken = std::move(crew);
        std::erase(crews, nullptr);
        return taken;
      }
  }
  return std::make_unique<Crew>(threads);
}

void CrewRoom::giveBack(std::unique_ptr<Crew> crew) {
  std::scoped_lock lock(idle.mutex);
  idle.crews.push_back(std::move(crew));
}

} // namespace dagplan::runtime
