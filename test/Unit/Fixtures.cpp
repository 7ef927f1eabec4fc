// Builds the small plans of the unit tests by hand, and writes them to disk.

#include "Fixtures.h"

#include "Runtime/Core/Processor.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Support/Files.h"

#include <numeric>

using namespace dagplan::format;

namespace dagplan::test {

testing::AssertionResult failsWith(std::string_view words,
                                   const std::function<void()> &action) {
  try {
    action();
  } catch (const Error &error) {
    if (std::string_view(error.what()).find(words) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "expected \"" << words << "\" in: " << error.what();
  }
  return testing::AssertionFailure() << "no error; expected \"" << words << '"';
}

Plan planOf(std::vector<RankPlan> ranks) {
  for (size_t k = 0; k < ranks.size(); ++k)
    ranks[k].rank = static_cast<int64_t>(k);
  return {.target = "cpu",
          .architecture = runtime::hostArchitecture,
          .kernels = {{"kernels.so", "doubleIntoTile", 1, 1, 1},
                      {"kernels.so", "addTile", 2, 1, 1},
                      {"kernels.so", "recordThread", 0, 1, 1}},
          .ranks = std::move(ranks)};
}

RankPlan triplingRank(int64_t tiles) {
  std::vector<int64_t> shape{tiles, 8};
  Group group{tiles,
              {{DoubleIntoTile, {U}, {Doubled}, {8}},
               {AddTile, {Doubled, U}, {Tripled}, {8}}},
              16 * tiles,
              128 * tiles};
  return {.buffers = {{Space::Input, DType::Float64, shape, 0, "u"},
                      {Space::Tile, DType::Float64, {8}, 64, "doubled"},
                      {Space::Arena, DType::Float64, shape, 0, "tripled"},
                      {Space::Output, DType::Float64, shape, 0, "next"}},
          .inputs = {{"u", U, ""}},
          .outputs = {{"next", Next}},
          .states = {{"u", "u", "next"}},
          .actions = {group, Copy{Tripled, Next}},
          .arenaBytes = 64 * tiles,
          .scratchBytes = 128};
}

WrittenPlan::WrittenPlan(const Plan &plan, std::string_view constants) {
  std::filesystem::copy_file(DAGPLAN_TEST_KERNELS, path() / "kernels.so");
  if (!constants.empty())
    writeFile(path() / "constants.bin", constants);
  writePlan(plan, path());
}

void WrittenPlan::edit(const std::string &file, std::string_view from,
                       std::string_view to) const {
  std::string text = readFile(path() / file);
  writeFile(path() / file, text.replace(text.find(from), from.size(), to));
}

Array counting(std::vector<int64_t> shape, double first) {
  std::vector<double> values(
      std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies()));
  std::iota(values.begin(), values.end(), first);
  return arrayOf(DType::Float64, std::move(shape), values);
}

} // namespace dagplan::test
