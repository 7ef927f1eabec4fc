// Keeps freed result blocks by size and age, within twice the peak of the live
// ones.

#include "ResultPool.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include <sys/mman.h>

namespace dagplan::python {
namespace {

constexpr size_t cacheLine = 64, page = 4096, hugePage = 2 << 20;
/// malloc reuses smaller blocks by itself.
constexpr size_t minPooledBytes = 32 << 10;
/// A block that stays idle while this many others are returned is left over
/// from set-up, and is freed.
constexpr uint64_t maxAge = 2048;

/// A header lies just before each block's data.
struct Header {
  void *allocation;
  size_t bytes;
  /// This is the pool's clock when the block was last returned.
  uint64_t time;
};

Header &headerOf(void *data) { return static_cast<Header *>(data)[-1]; }

class Pool {
public:
  void *take(size_t bytes) {
    void *data = bytes >= minPooledBytes ? reuse(bytes) : nullptr;
    if (!data)
      data = allocate(bytes);
    liveBytes += bytes;
    peakBytes = std::max(peakBytes, liveBytes);
    return data;
  }

  void giveBack(void *data) {
    Header &header = headerOf(data);
    liveBytes -= header.bytes;
    if (header.bytes < minPooledBytes || users == 0)
      return std::free(header.allocation);
    header.time = ++clock;
    idleBytes += header.bytes;
    idle[{header.bytes, header.time}] = data;
    byAge[header.time] = data;
    // Keeping twice the peak lets two functions with results of different sizes
    // take turns without allocating.
    shrinkTo(2 * peakBytes - liveBytes);
    if (!byAge.empty() && clock - byAge.begin()->first > maxAge)
      freeOldest();
  }

  std::pair<size_t, size_t> usage() const { return {liveBytes, idleBytes}; }

  void addUser() { ++users; }
  void removeUser() {
    if (--users > 0)
      return;
    shrinkTo(0);
    peakBytes = liveBytes;
  }

private:
  /// Takes the block of that size that was returned last, which may still be in
  /// the cache.
  void *reuse(size_t bytes) {
    auto after = idle.upper_bound({bytes, UINT64_MAX});
    if (after == idle.begin())
      return nullptr;
    auto [key, data] = *std::prev(after);
    return key.first == bytes ? remove(data) : nullptr;
  }

  void *remove(void *data) {
    const Header &header = headerOf(data);
    idleBytes -= header.bytes;
    idle.erase({header.bytes, header.time});
    byAge.erase(header.time);
    return data;
  }

  void shrinkTo(size_t bytes) {
    while (idleBytes > bytes)
      freeOldest();
  }

  void freeOldest() {
    std::free(headerOf(remove(byAge.begin()->second)).allocation);
  }

  /// Large blocks start at different places within a page, so that arrays that
  /// are walked in step do not share sets of the cache.
  void *allocate(size_t bytes) {
    bool isLarge = bytes >= minPooledBytes;
    size_t offset = cacheLine + (isLarge ? ++clock * 11 * cacheLine % page : 0);
    size_t unit = bytes >= 2 * hugePage ? hugePage : isLarge ? page : cacheLine;
    void *allocation = nullptr;
    if (posix_memalign(&allocation, unit, offset + bytes) != 0)
      throw std::bad_alloc();
    if (unit == hugePage)
      madvise(allocation, offset + bytes, MADV_HUGEPAGE);
    void *data = static_cast<char *>(allocation) + offset;
    headerOf(data) = {allocation, bytes, 0};
    return data;
  }

  /// The idle blocks are ordered by size and time, and also by time alone.
  std::map<std::pair<size_t, uint64_t>, void *> idle;
  std::map<uint64_t, void *> byAge;
  size_t liveBytes = 0, peakBytes = 0, idleBytes = 0, users = 0;
  uint64_t clock = 0;
};

/// The pool is never destroyed, because arrays may outlive the static objects.
Pool &pool = *new Pool;

} // namespace

ResultPool::ResultPool() { pool.addUser(); }
ResultPool::~ResultPool() { pool.removeUser(); }

std::pair<size_t, size_t> ResultPool::usage() { return pool.usage(); }

nb::capsule ResultPool::take(size_t bytes) {
  return {pool.take(bytes), [](void *data) noexcept { pool.giveBack(data); }};
}

} // namespace dagplan::python
