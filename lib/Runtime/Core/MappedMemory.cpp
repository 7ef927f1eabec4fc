// Maps aligned anonymous memory, and reports a shortage before the system would
// kill the process.

#include "MappedMemory.h"

#include "ThreadPool.h"
#include "dagplan/Runtime/Core/Host.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/ResourceLimits.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <utility>

#include <sys/mman.h>

namespace dagplan::runtime {
namespace {

constexpr int64_t page = 4096, hugePage = 2 << 20;

/// The total over all MappedMemory in this process, which may hold many ranks.
std::atomic<int64_t> mappedBytes = 0;

} // namespace

std::vector<int> ownersOfPages(int64_t bytes, int64_t pageBytes,
                               std::vector<Region> regions) {
  std::vector<int> owners((bytes + pageBytes - 1) / pageBytes);
  std::ranges::sort(regions, {}, &Region::bytes);
  for (const Region &region : regions) {
    int64_t blockBytes = std::max<int64_t>(region.bytes / region.blocks, 1);
    int64_t end = std::min(region.offset + region.bytes, bytes);
    for (int64_t k = region.offset / pageBytes; k * pageBytes < end; ++k) {
      int64_t middle =
          (k * pageBytes + std::min((k + 1) * pageBytes, bytes)) / 2;
      if (middle >= region.offset && middle < end)
        owners[k] = static_cast<int>((middle - region.offset) % blockBytes *
                                     region.threads / blockBytes);
    }
  }
  return owners;
}

MappedMemory::MappedMemory(int64_t bytes, std::string_view purpose,
                           ThreadPool *pool, std::vector<Region> regions)
    : bytes(bytes) {
  requireMemory(bytes, purpose);
  bool huge = bytes >= hugePage / 2;
  map(huge, true, purpose);
  // Less than this is touched in the time that another thread takes to wake.
  constexpr int64_t minSharedBytes = 128 << 10;
  if (!pool || bytes < minSharedBytes)
    regions.clear();
  int64_t unit = huge ? hugePage : page;
  std::vector<std::vector<int64_t>> ofThreads;
  int64_t next = 0;
  for (int owner : ownersOfPages(bytes, unit, std::move(regions))) {
    ofThreads.resize(std::max<size_t>(ofThreads.size(), owner + 1));
    ofThreads[owner].push_back(std::exchange(next, next + unit));
  }

  // Check again between rounds, since other processes may be allocating too.
  constexpr int64_t checkPeriod = 128 << 20;
  int64_t rounds = (bytes + checkPeriod - 1) / checkPeriod;
  for (int64_t round = 0; round < rounds; ++round) {
    if (round > 0)
      requireMemory(bytes / rounds * (rounds - round),
                    concat(purpose, " still"));
    auto touch = [&](int thread) {
      const std::vector<int64_t> &own = ofThreads[thread];
      for (int64_t k = std::ssize(own) * round / rounds;
           k < std::ssize(own) * (round + 1) / rounds; ++k)
        for (int64_t offset = own[k]; offset < std::min(own[k] + unit, bytes);
             offset += page)
          static_cast<volatile char *>(start)[offset] = 0;
    };
    if (ofThreads.size() > 1)
      pool->runOnEach(static_cast<int>(ofThreads.size()), touch);
    else
      touch(0);
  }
}

int64_t mappedMemoryBytes() { return mappedBytes; }

MappedMemory MappedMemory::onDemand(int64_t bytes, int64_t pageBytes,
                                    std::string_view purpose) {
  MappedMemory pages;
  pages.bytes = bytes;
  pages.map(pageBytes >= hugePage, false, purpose);
  return pages;
}

void MappedMemory::map(bool huge, bool reserved, std::string_view purpose) {
  int64_t unit = huge ? hugePage : page;
  int64_t used = alignUp(std::max<int64_t>(bytes, 1), unit);
  auto length = static_cast<size_t>(used + unit - page);
  void *address =
      mmap(nullptr, length, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | (reserved ? 0 : MAP_NORESERVE), -1, 0);
  if (address == MAP_FAILED) {
    const char *cause = std::strerror(errno);
    fail(purpose, " need ", bytes, " bytes: ", cause);
  }
  int64_t counted = reserved ? static_cast<int64_t>(length) : 0;
  mappedBytes += counted;
  mapping = {static_cast<char *>(address), Unmap{length, counted}};
  start = static_cast<char *>(std::align(unit, used, address, length));
  if (huge || !reserved)
    madvise(start, used, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void MappedMemory::Unmap::operator()(char *address) const {
  munmap(address, length);
  mappedBytes -= counted;
}

} // namespace dagplan::runtime
