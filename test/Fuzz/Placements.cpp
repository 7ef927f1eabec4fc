// Fuzzes placement. The input's lines are a spec, a shape, a grid, and the
// bytes of an element and of a page.

#include "Fuzz.h"

#include "dagplan/Solvers/Placement/Advice.h"

#include <sstream>

using namespace dagplan::placement;

namespace dagplan::fuzz {
namespace {

/// Larger inputs would make an evaluation slow, and find nothing new.
constexpr int64_t maxPages = 1 << 9, maxGrid = 64, maxCountedElements = 1 << 10;

void compareWithCounting(const Setup &setup, const Partition &partition,
                         const Evaluation &found) {
  auto owner = [&](Extents index, std::span<int64_t> coordinates) {
    int64_t position = partition.owner(index);
    for (int64_t axis = 0; axis < std::ssize(coordinates); ++axis)
      coordinates[axis] =
          position / partition.positionStride(axis) % setup.grid[axis];
  };
  Evaluation counted = evaluate(owner, setup.shape, setup.grid, setup.itemBytes,
                                setup.pageBytes);
  require(counted.runs == found.runs && counted.localBytes == found.localBytes,
          "an evaluation agrees with a count of each element's owner");
}

} // namespace

void tryInput(std::string_view input) {
  std::istringstream lines{std::string(input)};
  auto next = [&] {
    std::string line;
    std::getline(lines, line);
    return line;
  };
  succeeds([&] {
    Setup setup{.spec = parseSpec(next())};
    require(parseSpec(printSpec(setup.spec)) == setup.spec,
            "a spec parses as it prints");
    setup.shape = parseIntegers(next());
    setup.grid = parseIntegers(next());
    std::vector<int64_t> bytes = parseIntegers(next());
    bytes.resize(2);
    setup.itemBytes = bytes[0];
    setup.pageBytes = bytes[1];
    auto partition = Partition::fromSpec(setup.shape, setup.grid, setup.spec);
    int64_t elements = countElements(setup.shape);
    double pages = double(elements) * setup.itemBytes / setup.pageBytes;
    if (countPositions(setup.grid) > maxGrid ||
        (setup.pageBytes > 0 && pages > maxPages))
      return;
    Evaluation evaluation = setup.evaluate();
    if (elements <= maxCountedElements)
      compareWithCounting(setup, partition, evaluation);
    // Advice would evaluate larger pages again as ones of the default size.
    if (setup.pageBytes <= defaultPageBytes)
      advise(setup, evaluation);
  });
}

} // namespace dagplan::fuzz
