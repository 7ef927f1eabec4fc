// Gives each buffer of a CPU rank its address.

#pragma once

#include "ConstantStore.h"

#include <filesystem>
#include <map>
#include <span>

namespace dagplan::runtime {

/// Where a buffer is in each step. The buffers of states pass their memory
/// around in a cycle, and each starts at its own `phase` of that.
struct Address {
  char *fixed = nullptr;
  std::span<char *const> cycle;
  size_t phase = 0;

  char *at(int64_t step) const {
    return cycle.empty() ? fixed : cycle[(phase + step) % cycle.size()];
  }
};

/// All memory of one rank except the tile scratch, with its constants loaded.
class CpuMemory {
public:
  /// With `sharesMemory`, inputs and outputs have no memory until `reclaim`.
  /// Without `ownsArena`, the arena is the workers', and has no address until
  /// `moveArena`.
  CpuMemory(const format::RankPlan &plan, const std::filesystem::path &folder,
            Workers &workers, bool sharesMemory, bool ownsArena);

  /// The reference stays valid, and follows the buffer when it moves between
  /// steps. Tile buffers have no address.
  const Address &operator[](format::BufferId id) const { return addresses[id]; }
  void setStep(int64_t step) { *stepNumber = step; }

  /// Whether the buffer is an input or output that is not empty and belongs to
  /// no state.
  bool isMovable(format::BufferId id) const { return ownMemory.contains(id); }
  /// These two put a buffer in memory that is owned elsewhere, and put a
  /// movable one back in the rank's own.
  void lend(format::BufferId id, char *data) { addresses[id] = {data}; }
  void reclaim(format::BufferId id);

  char *arena() const { return arenaStart; }
  void moveArena(char *start);

  /// Implements Engine::skipSteps.
  void skipSteps(int64_t steps);

private:
  void linkStates();

  /// The rank's own memory for a movable buffer. `pages` is used only if that
  /// memory is allocated late, by `reclaim`.
  struct OwnMemory {
    char *data = nullptr;
    MappedMemory pages;
  };

  const format::RankPlan &plan;
  Workers &workers;
  BufferRegions regions;
  ConstantStore constants;
  MappedMemory pages;
  std::vector<Address> addresses;
  std::map<format::BufferId, OwnMemory> ownMemory;
  /// The buffers of the states whose storage is paged.
  std::map<format::BufferId, MappedMemory> paged;
  std::vector<std::pair<format::BufferId, format::BufferId>> states;
  std::vector<std::vector<char *>> cycles;
  char *arenaStart = nullptr;
  int64_t *stepNumber = nullptr;
};

} // namespace dagplan::runtime
