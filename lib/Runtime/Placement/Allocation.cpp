// Allocates a placed tensor, and copies to and from it through GPUs that can
// reach its pages.

#include "dagplan/Runtime/Placement/Place.h"

#include "dagplan/Format/Placement/Errors.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace dagplan::placement {

Allocation::Allocation(int64_t place, int64_t bytes) : size(bytes) {
  if (place == hostPlace) {
    host.reset(new (std::nothrow) char[bytes]);
    if (!host)
      fail("the host is out of memory: ", bytes, " bytes are needed");
    start = host.get();
    return;
  }
  segments.push_back({bytes, &open(place)});
  plain = cuda::allocate(gpus.front(), bytes, "a tensor");
  start = reinterpret_cast<char *>(plain.get());
}

Allocation::Allocation(const Grid &grid, const Evaluation &evaluation)
    : size(evaluation.totalBytes) {
  const std::vector<PageRun> &runs = evaluation.allRuns();
  if (std::ranges::count(grid.places(), hostPlace) > 0)
    refuse("unsupported device", "only GPUs can share the pages of a tensor");
  std::vector<const cuda::Gpu *> byPosition;
  for (int64_t place : grid.places())
    byPosition.push_back(&open(place));
  for (const PageRun &run : runs)
    segments.push_back({(run.first + run.count) * evaluation.pageBytes,
                        byPosition.at(run.device)});
  paged.emplace(byPosition, runs, evaluation.pageBytes, "a tensor",
                cuda::Readers::AllGpus);
  start = std::bit_cast<char *>(paged->address());
}

const cuda::Gpu &Allocation::open(int64_t place) {
  auto known = std::ranges::find(gpus, place, &cuda::Gpu::ordinal);
  return known != gpus.end() ? *known : gpus.emplace_back(place);
}

void Allocation::write(int64_t offset, std::span<const char> from) {
  copy(offset, const_cast<char *>(from.data()), std::ssize(from), true);
}

void Allocation::read(int64_t offset, std::span<char> to) {
  copy(offset, to.data(), std::ssize(to), false);
}

void Allocation::copy(int64_t offset, char *other, int64_t bytes,
                      bool isWrite) {
  if (!start)
    refuse("bad argument", "the memory was freed");
  if (offset < 0 || bytes < 0 || bytes > size - offset)
    refuse("out of range", bytes, " bytes from ", offset, " on are not within ",
           size, " bytes");
  if (host && bytes > 0)
    std::memmove(isWrite ? start + offset : other,
                 isWrite ? other : start + offset, bytes);
  auto segment = std::ranges::upper_bound(segments, offset, {}, &Segment::end);
  for (int64_t at = offset, end = offset + bytes; !host && at < end;) {
    // The owner of the first page copies as far as its peer links reach.
    const cuda::Gpu &gpu = *segment->owner;
    int64_t stop = at;
    for (; stop < end && gpu.reaches(*segment->owner); ++segment)
      stop = std::min(segment->end, end);
    cuda::DevicePointer own = cuda::addressOf(start + at);
    cuda::DevicePointer outside = cuda::addressOf(other + (at - offset));
    cuda::Stream stream = cuda::makeStream(gpu);
    cuda::Current current(gpu);
    cuda::driver().memcpyAsync(isWrite ? own : outside, isWrite ? outside : own,
                               stop - at, stream.get());
    cuda::driver().streamSynchronize(stream.get());
    at = stop;
  }
}

void Allocation::free() {
  start = nullptr;
  host.reset();
  plain.reset();
  if (paged)
    paged->free();
}

} // namespace dagplan::placement
