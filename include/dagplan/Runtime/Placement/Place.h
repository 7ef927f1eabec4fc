// The placement library behind the C API and `dagplan place`. It allocates a
// tensor on the host, on one GPU, or with its pages spread over a grid of GPUs.

#pragma once

#include "dagplan/Format/Placement/Mapping.h"
#include "dagplan/Runtime/Cuda/PagedMemory.h"

#include <list>
#include <map>

namespace dagplan::placement {

/// An ordinary place is the ordinal of a GPU, or this.
constexpr int64_t hostPlace = -1;

/// Arranges ordinary places in a grid. They may repeat, and need not exist.
class Grid {
public:
  /// With no `places`, position q is GPU q.
  explicit Grid(Extents shape, std::optional<Extents> places = std::nullopt);

  Extents shape() const { return extents; }
  Extents places() const { return placeList; }

  /// A page size of 0 stands for the granularity of those of its GPUs that are
  /// present, or for `defaultPageBytes` if none is.
  int64_t pageBytes(int64_t given) const;
  Evaluation evaluate(const Mapping &mapping, Extents shape, int64_t itemBytes,
                      int64_t pageBytes) const;
  std::map<int64_t, int64_t> bytesPerPlace(const Evaluation &evaluation) const;

private:
  std::vector<int64_t> extents, placeList;
};

/// Owns memory behind one pointer. The memory is not zeroed.
class Allocation {
public:
  Allocation(int64_t place, int64_t bytes);
  /// Maps the pages exactly as the runs of `evaluation` say.
  Allocation(const Grid &grid, const Evaluation &evaluation);
  Allocation(const Allocation &) = delete;

  /// Returns null once the memory is freed.
  void *pointer() const { return start; }
  int64_t bytes() const { return size; }
  bool isOnHost() const { return host != nullptr; }

  /// These copies have finished when they return.
  void write(int64_t offset, std::span<const char> from);
  void read(int64_t offset, std::span<char> to);

  /// Frees the memory as the destructor does, but throws the driver's errors.
  void free();

private:
  /// A segment reaches from the end of the one before it up to `end`.
  struct Segment {
    int64_t end;
    const cuda::Gpu *owner;
  };

  const cuda::Gpu &open(int64_t place);
  void copy(int64_t offset, char *other, int64_t bytes, bool isWrite);

  std::list<cuda::Gpu> gpus;
  std::vector<Segment> segments;
  // At most one of these three holds the memory.
  std::unique_ptr<char[]> host;
  cuda::DeviceMemory plain;
  std::optional<cuda::PagedMemory> paged;
  char *start = nullptr;
  int64_t size = 0;
};

/// Somewhere to allocate: an ordinary place, or a grid with a mapping.
class Place {
public:
  explicit Place(int64_t ordinary);
  Place(const Grid &grid, const Mapping &mapping);

  /// An ordinary place ignores `pageBytes`.
  std::unique_ptr<Allocation> allocate(Extents shape, int64_t itemBytes,
                                       int64_t pageBytes = 0) const;
  /// Only an ordinary place can allocate without a shape.
  std::unique_ptr<Allocation> allocateBytes(int64_t bytes) const;

private:
  Grid grid;
  std::optional<Mapping> mapping;
};

} // namespace dagplan::placement
