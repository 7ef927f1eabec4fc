#pragma once

#include "Constants.h"

#include <array>
#include <filesystem>
#include <map>

namespace dagplan::runtime {

/// Where a buffer is in even and in odd steps. The two differ for the buffers
/// of a state that trade places.
struct Address {
  std::array<char *, 2> byParity{};

  char *at(int64_t step) const { return byParity[step & 1]; }
};

/// The input and the output buffer of each state.
std::vector<std::pair<format::BufferId, format::BufferId>>
statePairs(const format::RankPlan &plan);

/// A lower bound of the memory that a rank touches on the host.
int64_t leastBytes(const format::RankPlan &plan, bool sharesMemory);

/// All memory of one rank but tile scratch, with its constants loaded.
class RankMemory {
public:
  /// If `sharesMemory`, inputs and outputs have no memory until `reclaim`, and
  /// without `ownsArena` the arena has none until `moveArena`.
  RankMemory(const format::RankPlan &plan, const std::filesystem::path &folder,
             bool sharesMemory, bool ownsArena);

  /// Not for Tile buffers. The reference lasts, and follows the buffer when it
  /// moves between steps.
  const Address &operator[](format::BufferId id) const { return addresses[id]; }
  void setStep(int64_t step) { *stepNumber = step; }

  /// Whether it is an input or output with elements, and of no state.
  bool isMovable(format::BufferId id) const { return homes.contains(id); }
  /// Put a movable buffer in the caller's memory, and back in the rank's.
  void lend(format::BufferId id, char *data) { addresses[id] = {{data, data}}; }
  void reclaim(format::BufferId id);

  char *arena() const { return arenaStart; }
  void moveArena(char *start);

  /// Makes odd steps find the states where even ones did.
  void flipStates();

private:
  struct Home {
    char *data = nullptr;
    Pages pages;
  };

  const format::RankPlan &plan;
  Constants constants;
  Pages pages;
  std::vector<Address> addresses;
  std::map<format::BufferId, Home> homes;
  /// The buffers of the states whose storage is paged.
  std::map<format::BufferId, Pages> paged;
  std::vector<std::pair<format::BufferId, format::BufferId>> states;
  char *arenaStart = nullptr;
  int64_t *stepNumber = nullptr;
};

} // namespace dagplan::runtime
