// Does the work of `dagplan place`: it evaluates a partition, and allocates it
// on request.

#include "PlaceReport.h"

#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Runtime/Placement/Place.h"

#include <algorithm>
#include <cstring>

namespace dagplan {
namespace {

using namespace placement;

std::vector<int64_t> integersOf(std::string_view option,
                                std::string_view text) {
  try {
    return parseIntegers(text);
  } catch (const Error &error) {
    fail(option, ": ", error.what());
  }
}

int64_t integerOf(std::string_view option, std::string_view text) {
  std::vector<int64_t> values = integersOf(option, text);
  if (values.size() != 1)
    fail(option, ": bad argument: expected one number, found ", values.size());
  return values.front();
}

/// No two words of the pattern are equal, so that pages which alias each other
/// are noticed.
std::span<char> fillPattern(std::vector<uint64_t> &words, int64_t offset,
                            int64_t bytes) {
  constexpr uint64_t odd = 0x9e3779b97f4a7c15;
  words.resize(divideUp(bytes, sizeof(uint64_t)));
  uint64_t number = offset / sizeof(uint64_t);
  for (uint64_t &word : words)
    word = ++number * odd;
  return {reinterpret_cast<char *>(words.data()), size_t(bytes)};
}

void allocateAndCheck(const Grid &grid, const Evaluation &evaluation) {
  // The two sizes differ, so that a read starts on another page, and perhaps
  // another GPU, than the write did.
  constexpr int64_t writtenAtOnce = 32 << 20, readAtOnce = 23 << 20;
  Allocation memory(grid, evaluation);
  std::vector<uint64_t> words;
  for (int64_t at = 0; at < memory.bytes(); at += writtenAtOnce)
    memory.write(at, fillPattern(words, at,
                                 std::min(writtenAtOnce, memory.bytes() - at)));
  std::vector<char> found;
  for (int64_t at = 0; at < memory.bytes(); at += readAtOnce) {
    found.resize(std::min(readAtOnce, memory.bytes() - at));
    memory.read(at, found);
    std::span<char> expected = fillPattern(words, at, std::ssize(found));
    if (auto wrong = std::ranges::mismatch(found, expected).in1;
        wrong != found.end())
      fail("byte ", at + (wrong - found.begin()),
           " of the tensor did not keep what was written to it");
  }
  memory.free();
}

} // namespace

PlaceReport place(const PlaceOptions &options) {
  Setup setup{integersOf("--shape", options.shape),
              integersOf("--grid", options.grid), parseSpec(options.spec),
              integerOf("--itemsize", options.itemBytes)};
  Partition partition =
      Partition::fromSpec(setup.shape, setup.grid, setup.spec);
  Grid grid = options.places
                  ? Grid(setup.grid, integersOf("--places", *options.places))
                  : Grid(setup.grid);
  setup.pageBytes =
      grid.pageBytes(integerOf("--page-bytes", options.pageBytes));

  PlaceReport report{setup, partition};
  for (const std::string &text : options.owners) {
    std::vector<int64_t> index = integersOf("--owner", text);
    report.owners.emplace_back(index, partition.owner(index));
  }
  report.evaluation = setup.evaluate();
  report.advice = advise(setup, report.evaluation);
  report.places.assign(grid.places().begin(), grid.places().end());
  report.bytesPerPlace = grid.bytesPerPlace(report.evaluation);
  if (options.moveTo) {
    setup.spec = parseSpec(*options.moveTo);
    report.move = priceMove(report.evaluation, setup.evaluate());
  }
  if (options.allocate) {
    allocateAndCheck(grid, report.evaluation);
    report.wasAllocated = true;
  }
  return report;
}

} // namespace dagplan
