#pragma once

#include "dagplan/Runtime/Cuda/PagedMemory.h"
#include "dagplan/Solvers/Placement/Mapping.h"

#include <list>
#include <map>

namespace dagplan::placement {

/// An ordinary place is the ordinal of a GPU, or this.
constexpr int64_t hostPlace = -1;

/// Ordinary places in a grid. They may repeat, and need not be present.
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

/// Memory behind one pointer. It is not zeroed.
class Allocation {
public:
  Allocation(int64_t place, int64_t bytes);
  /// With the very runs of `evaluation`.
  Allocation(const Grid &grid, const Evaluation &evaluation);
  Allocation(const Allocation &) = delete;

  /// Null once it is freed.
  void *pointer() const { return start; }
  int64_t bytes() const { return size; }
  bool isOnHost() const { return host != nullptr; }

  /// These have finished when they return.
  void write(int64_t offset, std::span<const char> from);
  void read(int64_t offset, std::span<char> to);

  /// As the destructor, but it throws an Error if the driver reports one.
  void free();

private:
  /// The bytes up to `end`, from the end of the one before.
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
  /// Only on an ordinary place.
  std::unique_ptr<Allocation> allocateBytes(int64_t bytes) const;

private:
  Grid grid;
  std::optional<Mapping> mapping;
};

} // namespace dagplan::placement
