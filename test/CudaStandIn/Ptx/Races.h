// Detects data races between the threads of one launch, from the times of
// accesses and barriers.

#pragma once

#include "Kernel.h"

namespace standin {

/// Time within a launch, whose blocks run one after another. It advances
/// whenever something orders threads, and is never zero.
struct Clock {
  void startBlock() {
    syncBlock();
    blockStart = now;
  }
  void syncBlock() { warpSyncs.fill(barrier = ++now); }
  void syncWarp(int warp) { warpSyncs[warp] = ++now; }

  uint32_t now = 0, blockStart = 0, barrier = 0;
  std::array<uint32_t, 32> warpSyncs{};
};

/// The latest reads or the latest write of some bytes.
class Access {
public:
  bool happened() const { return time != 0; }

  /// Whether nothing orders this before what `other` does now.
  bool racesWith(int other, const Clock &clock) const {
    return reach(other, clock) != Thread;
  }
  void replace(int other, const Clock &clock) {
    time = clock.now;
    thread = other;
    spread = Thread;
  }
  /// Adds an access, without forgetting those that it is not ordered after.
  void join(int other, const Clock &clock) {
    spread = reach(other, clock);
    time = clock.now;
    thread = other;
  }
  /// Says who made the access, relative to `other`, for the report of a race.
  std::string describe(int other, const Clock &clock) const;

private:
  enum Spread : uint8_t { Thread, Warp, Block, Grid };

  /// Returns the smallest set of threads that must synchronise for an access by
  /// `other` to be ordered after this one.
  Spread reach(int other, const Clock &clock) const {
    if (time < clock.blockStart || spread == Grid)
      return time ? Grid : Thread;
    if (time < clock.barrier)
      return Thread;
    if (spread == Block || thread / warpSize != other / warpSize)
      return Block;
    if (time < clock.warpSyncs[other / warpSize])
      return Thread;
    return spread == Warp || thread != other ? Warp : Thread;
  }

  uint32_t time = 0;
  uint16_t thread = 0;
  Spread spread = Thread;
};

struct History {
  Access write, reads;
  /// The assembler may move or repeat such a read, even past a later store.
  bool hasNonCoherentRead = false;
};

} // namespace standin
