// Maps aligned anonymous memory, and reports a shortage before the system would
// kill the process.

#include "MappedMemory.h"

#include "dagplan/Runtime/Core/Host.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/ResourceLimits.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include <sys/mman.h>

namespace dagplan::runtime {
namespace {

constexpr int64_t page = 4096, hugePage = 2 << 20;

/// The total over all MappedMemory in this process, which may hold many ranks.
std::atomic<int64_t> mappedBytes = 0;

} // namespace

MappedMemory::MappedMemory(int64_t bytes, std::string_view purpose)
    : bytes(bytes) {
  requireMemory(bytes, purpose);
  map(bytes >= hugePage / 2, true, purpose);
  // Check again now and then, since other processes may be allocating too.
  constexpr int64_t checkPeriod = 128 << 20;
  for (int64_t offset = 0; offset < bytes; offset += page) {
    if (offset > 0 && offset % checkPeriod == 0)
      requireMemory(bytes - offset, concat(purpose, " still"));
    static_cast<volatile char *>(start)[offset] = 0;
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
