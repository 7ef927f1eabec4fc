// The memory that the threads of one launch see, in which every access is
// checked.

#pragma once

#include "Launch.h"
#include "Races.h"

#include <unordered_map>

namespace standin {

class KernelMemory {
public:
  KernelMemory(const Launch &launch, const FindRegion &findRegion);

  void startBlock();

  /// Checks and records the reads of the active lanes, from the address in the
  /// instruction's first source.
  using Places = std::array<const std::byte *, warpSize>;
  Places read(Warp &warp, const Instruction &instruction, size_t bytes);
  /// `data` holds `bytes` bytes for each lane.
  void write(Warp &warp, const Instruction &instruction, size_t bytes,
             const void *data);

  Footprint footprint() const;

  Clock clock;

private:
  struct Location {
    Space space;
    uint64_t address;
    std::byte *host;
    /// The histories of the bytes accessed. It is empty where races are not
    /// checked.
    std::span<History> histories;
  };

  void forEachLocation(Warp &warp, const Instruction &instruction, size_t bytes,
                       bool isWrite, auto visit);
  Location locateGlobal(uint64_t address, size_t bytes, bool isWrite,
                        bool mayRace);
  Location locateShared(uint64_t address, size_t bytes);
  Location locateOther(Space space, uint64_t address, size_t bytes,
                       bool isWrite, int thread);
  void selectPage(uint64_t page);

  const Launch &launch;
  const FindRegion &findRegion;
  std::vector<std::byte> parameters, shared, local;
  Region region;

  /// One history covers as many bytes as the kernel's narrowest store.
  int sharedShift, globalShift;
  std::vector<History> sharedHistories;
  std::unordered_map<uint64_t, std::vector<History>> globalHistories;
  uint64_t lastPage = 0;
  History *lastHistories = nullptr;
};

} // namespace standin
