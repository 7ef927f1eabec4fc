// Grids of GPUs and the places made from them, with their page size.

#include "dagplan/Runtime/Placement/Place.h"

#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Support/Array.h"

#include <numeric>
#include <set>

namespace dagplan::placement {
namespace {

int countPresentGpus() {
  try {
    return cuda::countGpus();
  } catch (const Error &) {
    // Evaluating a placement must work on a machine without a driver.
    return 0;
  }
}

} // namespace

Grid::Grid(Extents shape, std::optional<Extents> places)
    : extents(shape.begin(), shape.end()), placeList(countPositions(shape)) {
  std::iota(placeList.begin(), placeList.end(), 0);
  if (!places)
    return;
  if (places->size() != placeList.size())
    refuse("mismatch", "the grid ", describeShape(shape), " has ",
           placeList.size(), " positions, but there are ", places->size(),
           " places");
  for (int64_t place : *places)
    if (place < hostPlace || place > INT32_MAX)
      refuse("out of range", "there is no place ", place);
  placeList.assign(places->begin(), places->end());
}

int64_t Grid::pageBytes(int64_t given) const {
  if (given != 0)
    return given;
  int present = countPresentGpus();
  std::vector<cuda::Device> mappers;
  for (int place : std::set<int>(placeList.begin(), placeList.end()))
    if (place != hostPlace && place < present &&
        cuda::Device(place).attribute(
            cuda::DeviceAttribute::SupportsVirtualMemory) != 0)
      mappers.emplace_back(place);
  return mappers.empty() ? defaultPageBytes : cuda::granularityOf(mappers);
}

Evaluation Grid::evaluate(const Mapping &mapping, Extents shape,
                          int64_t itemBytes, int64_t givenPageBytes) const {
  return mapping.evaluate(shape, extents, itemBytes, pageBytes(givenPageBytes));
}

std::map<int64_t, int64_t>
Grid::bytesPerPlace(const Evaluation &evaluation) const {
  std::map<int64_t, int64_t> bytes;
  for (size_t position = 0; position < placeList.size(); ++position)
    bytes[placeList[position]] += evaluation.bytesPerPosition.at(position);
  return bytes;
}

Place::Place(int64_t ordinary)
    : grid(std::array<int64_t, 1>{1}, Extents(&ordinary, 1)) {}

Place::Place(const Grid &grid, const Mapping &mapping)
    : grid(grid), mapping(mapping) {
  mapping.checkGrid(grid.shape());
}

std::unique_ptr<Allocation> Place::allocate(Extents shape, int64_t itemBytes,
                                            int64_t pageBytes) const {
  if (mapping)
    return std::make_unique<Allocation>(
        grid, grid.evaluate(*mapping, shape, itemBytes, pageBytes));
  if (itemBytes < 1)
    refuse("itemsize below 1", "found ", itemBytes);
  return allocateBytes(
      checkedProduct(countElements(shape), itemBytes, "the size in bytes"));
}

std::unique_ptr<Allocation> Place::allocateBytes(int64_t bytes) const {
  if (mapping)
    refuse("shape needed",
           "a composite place takes a shape and an itemsize, not a byte count");
  if (bytes < 1)
    refuse("tensor extent below 1", "cannot allocate ", bytes, " bytes");
  return std::make_unique<Allocation>(grid.places().front(), bytes);
}

} // namespace dagplan::placement
