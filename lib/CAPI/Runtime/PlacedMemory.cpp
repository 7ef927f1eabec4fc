// Implements the grids, places and memory of dagplan-c/Placement.h.

#include "PlacementHandles.h"

using namespace dagplan::capi;
using namespace dagplan::placement;

struct DagplanPlace {
  Place place;
};

struct DagplanMemory {
  std::unique_ptr<Allocation> allocation;
};

DagplanStatus *dagplanGridCreate(DagplanIntegers shape, DagplanIntegers places,
                                 DagplanGrid **out) {
  return createHandle(out, [&] {
    return Grid(toExtents(shape, "shape"), toExtents(places, "places"));
  });
}

void dagplanGridDestroy(DagplanGrid *grid) { delete grid; }

DagplanStatus *dagplanPlaceOrdinary(int64_t place, DagplanPlace **out) {
  return createHandle(out, [&] { return Place(place); });
}

DagplanStatus *dagplanPlaceComposite(const DagplanGrid *grid,
                                     const DagplanMapping *mapping,
                                     DagplanPlace **out) {
  return createHandle(out, [&] {
    return Place(required(grid, "grid").grid,
                 required(mapping, "mapping").mapping);
  });
}

void dagplanPlaceDestroy(DagplanPlace *place) { delete place; }

DagplanStatus *dagplanPlaceAllocate(const DagplanPlace *place,
                                    DagplanIntegers shape, int64_t itemBytes,
                                    int64_t pageBytes, DagplanMemory **out) {
  return createHandle(out, [&] {
    return required(place, "place")
        .place.allocate(toExtents(shape, "shape"), itemBytes, pageBytes);
  });
}

DagplanStatus *dagplanPlaceAllocateBytes(const DagplanPlace *place,
                                         int64_t bytes, DagplanMemory **out) {
  return createHandle(
      out, [&] { return required(place, "place").place.allocateBytes(bytes); });
}

void *dagplanMemoryPointer(const DagplanMemory *memory) {
  return memory ? memory->allocation->pointer() : nullptr;
}

DagplanStatus *dagplanMemoryWrite(DagplanMemory *memory, int64_t offset,
                                  const void *from, size_t bytes) {
  return guarded([&] {
    required(memory, "memory")
        .allocation->write(
            offset, toSpan(static_cast<const char *>(from), bytes, "from"));
  });
}

DagplanStatus *dagplanMemoryRead(DagplanMemory *memory, int64_t offset,
                                 void *to, size_t bytes) {
  return guarded([&] {
    required(memory, "memory")
        .allocation->read(offset, toSpan(static_cast<char *>(to), bytes, "to"));
  });
}

DagplanStatus *dagplanMemoryFree(DagplanMemory *memory) {
  return guarded([&] { required(memory, "memory").allocation->free(); });
}

void dagplanMemoryDestroy(DagplanMemory *memory) { delete memory; }
