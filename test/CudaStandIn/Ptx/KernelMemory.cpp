// Resolves each access of a kernel to host memory, and checks its bounds,
// alignment and ordering.

#include "KernelMemory.h"
#include "Warp.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <bit>
#include <cstring>

using dagplan::fail;

namespace standin {

constexpr uint64_t historyPageBytes = 1024;

std::string Access::describe(int other, const Clock &clock) const {
  switch (reach(other, clock)) {
  case Grid:
    return "another block";
  case Block:
    return "another warp, with no barrier between";
  default:
    return "another lane, with no bar.warp.sync between";
  }
}

static const char *nameOf(Space space) {
  return std::array{"generic", "global", "shared", "local",
                    "parameter"}[int(space)];
}

KernelMemory::KernelMemory(const Launch &launch, const FindRegion &findRegion)
    : launch(launch), findRegion(findRegion), parameters(launch.parameters),
      shared(launch.kernel->staticSharedBytes + launch.sharedBytes),
      local(launch.kernel->localBytes * product(launch.block)),
      sharedShift(std::countr_zero<unsigned>(launch.kernel->sharedStoreBytes)),
      globalShift(std::countr_zero<unsigned>(launch.kernel->globalStoreBytes)),
      sharedHistories((shared.size() >> sharedShift) + 1) {}

void KernelMemory::startBlock() {
  clock.startBlock();
  std::ranges::fill(shared, poison);
  std::ranges::fill(local, poison);
  std::ranges::fill(sharedHistories, History{});
}

void KernelMemory::selectPage(uint64_t page) {
  lastPage = page;
  lastHistories =
      globalHistories.try_emplace(page, historyPageBytes >> globalShift)
          .first->second.data();
}

[[gnu::always_inline]] inline KernelMemory::Location
KernelMemory::locateGlobal(uint64_t address, size_t bytes, bool isWrite,
                           bool mayRace) {
  if (address < region.begin || address >= region.end)
    region = findRegion(address);
  if (address + bytes > region.end)
    fail("the access runs past the end of its allocation");
  if (isWrite && !region.isWritable)
    fail("write to read-only memory");
  std::byte *host = region.host + (address - region.begin);
  if (mayRace || !region.isWritable)
    return {Space::Global, address, host};
  if (address / historyPageBytes != lastPage)
    selectPage(address / historyPageBytes);
  return {Space::Global,
          address,
          host,
          {lastHistories + (address % historyPageBytes >> globalShift),
           ((bytes - 1) >> globalShift) + 1}};
}

[[gnu::always_inline]] static inline std::byte *
within(std::span<std::byte> memory, Space space, uint64_t address,
       size_t bytes) {
  if (address >= memory.size() || address + bytes > memory.size())
    fail("offset ", int64_t(address), " is outside the ", memory.size(),
         " bytes of ", nameOf(space), " memory");
  return &memory[address];
}

[[gnu::always_inline]] inline KernelMemory::Location
KernelMemory::locateShared(uint64_t address, size_t bytes) {
  std::byte *host = within(shared, Space::Shared, address, bytes);
  return {Space::Shared,
          address,
          host,
          {&sharedHistories[address >> sharedShift],
           ((bytes - 1) >> sharedShift) + 1}};
}

[[gnu::always_inline]] inline KernelMemory::Location
KernelMemory::locateOther(Space space, uint64_t address, size_t bytes,
                          bool isWrite, int thread) {
  if (isWrite && space == Space::Parameter)
    fail("write to a kernel parameter");
  size_t size = launch.kernel->localBytes;
  std::span<std::byte> own = std::span(local).subspan(thread * size, size);
  return {
      space, address,
      within(space == Space::Local ? own : parameters, space, address, bytes)};
}

static Space resolveGeneric(uint64_t &address) {
  uint64_t window = address >> 56 << 56;
  Space space = window == sharedWindow      ? Space::Shared
                : window == localWindow     ? Space::Local
                : window == parameterWindow ? Space::Parameter
                                            : Space::Global;
  address -= space == Space::Global ? 0 : window;
  return space;
}

void KernelMemory::forEachLocation(Warp &warp, const Instruction &instruction,
                                   size_t bytes, bool isWrite, auto visit) {
  const Lanes &bases = warp[instruction.sources[0]];
  uint64_t offset = instruction.detail, width = instruction.from.truncate(-1);
  bool mayRace = instruction.isVolatile || launch.kernel->hasFences;
  warp.forEachActive([&, named = instruction.space](int lane) {
    uint64_t address = (bases[lane] + offset) & width;
    Space space = named == Space::Generic || named == Space::Parameter
                      ? resolveGeneric(address)
                      : named;
    if (address & (bytes - 1))
      fail("misaligned access of ", size_t(bytes), " bytes of ", nameOf(space),
           " memory");
    int thread = warp.index * warpSize + lane;
    visit(lane, thread,
          space == Space::Global
              ? locateGlobal(address, bytes, isWrite, mayRace)
          : space == Space::Shared
              ? locateShared(address, bytes)
              : locateOther(space, address, bytes, isWrite, thread));
  });
}

[[noreturn]] static void failRace(Space space, const char *what,
                                  const Access &earlier, int thread,
                                  const Clock &clock) {
  fail("race on ", nameOf(space), " memory: ", what, " by ",
       earlier.describe(thread, clock));
}

KernelMemory::Places
KernelMemory::read(Warp &warp, const Instruction &instruction, size_t bytes) {
  Places places;
  auto visit = [&](int lane, int thread, Location at) {
    places[lane] = at.host;
    for (History &history : at.histories) {
      if (!history.write.happened()) {
        if (at.space == Space::Shared)
          fail("read of unwritten shared memory at offset ",
               int64_t(at.address));
      } else if (instruction.isVolatile) {
        continue;
      } else if (instruction.isNonCoherent) {
        fail("ld.global.nc of memory that this launch wrote");
      } else if (history.write.racesWith(thread, clock)) {
        failRace(at.space, "read after a write", history.write, thread, clock);
      }
      history.reads.join(thread, clock);
      history.hasNonCoherentRead |= instruction.isNonCoherent;
    }
  };
  forEachLocation(warp, instruction, bytes, false, visit);
  return places;
}

void KernelMemory::write(Warp &warp, const Instruction &instruction,
                         size_t bytes, const void *data) {
  auto visit = [&](int lane, int thread, Location at) {
    const std::byte *value =
        static_cast<const std::byte *>(data) + lane * bytes;
    for (History &history : at.histories) {
      if (history.hasNonCoherentRead)
        fail("write to memory that this launch read with ld.global.nc");
      if (!instruction.isVolatile && history.reads.racesWith(thread, clock))
        failRace(at.space, "write after a read", history.reads, thread, clock);
      // Threads that store the same value agree, in whatever order they run.
      if (!instruction.isVolatile && history.write.racesWith(thread, clock) &&
          std::memcmp(at.host, value, bytes) != 0)
        failRace(at.space, "write after a write", history.write, thread, clock);
      history.write.replace(thread, clock);
    }
    std::memcpy(at.host, value, bytes);
  };
  forEachLocation(warp, instruction, bytes, true, visit);
}

Footprint KernelMemory::footprint() const {
  std::vector<uint64_t> pages;
  for (const auto &entry : globalHistories)
    pages.push_back(entry.first);
  std::ranges::sort(pages);
  Footprint footprint;
  uint64_t bytes = 1 << globalShift;
  for (uint64_t page : pages) {
    uint64_t address = page * historyPageBytes;
    for (const History &history : globalHistories.at(page)) {
      if (history.reads.happened())
        footprint.reads.append(address, bytes);
      if (history.write.happened())
        footprint.writes.append(address, bytes);
      address += bytes;
    }
  }
  return footprint;
}

} // namespace standin
