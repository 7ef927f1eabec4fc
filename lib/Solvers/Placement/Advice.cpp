// Diagnoses low accuracy and imbalance, and evaluates a few standard remedies.

#include "dagplan/Solvers/Placement/Advice.h"

#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Support/Array.h"

#include <algorithm>
#include <numeric>

namespace dagplan::placement {
namespace {

constexpr double goodAccuracy = 0.95, goodImbalance = 1.1;
/// Stretches of this many pages lose under 1% at their ends.
constexpr int64_t pagesOfLongStretch = 32;

/// A dimension that is split over an axis of extent above 1.
struct Cut {
  size_t dimension;
  int64_t extent, parts, block;
  /// The stride of this dimension, in bytes.
  int64_t indexBytes;

  int64_t stretchBytes() const { return std::min(block, extent) * indexBytes; }
};

/// Returns the cuts, with the fastest dimension first.
std::vector<Cut> cutsOf(const Setup &setup) {
  std::vector<Cut> cuts;
  int64_t bytes = setup.itemBytes;
  for (size_t d = setup.shape.size(); d-- > 0; bytes *= setup.shape[d]) {
    const Split &split = setup.spec[d];
    int64_t parts = split.policy == Policy::Whole ? 1 : setup.grid[split.axis];
    if (parts > 1)
      cuts.push_back({d, setup.shape[d], parts,
                      split.blockFor(setup.shape[d], parts), bytes});
  }
  return cuts;
}

std::vector<std::string> findCauses(const Setup &setup,
                                    const Evaluation &evaluation) {
  std::vector<std::string> causes;
  int64_t positions = std::ssize(evaluation.bytesPerPosition);
  bool isUneven = evaluation.imbalance() > goodImbalance;
  if (evaluation.pages < positions)
    causes.push_back(concat("there are fewer pages (", evaluation.pages,
                            ") than positions (", positions,
                            "), so some get none"));
  for (const Cut &cut : cutsOf(setup)) {
    int64_t blocks = divideUp(cut.extent, cut.block);
    std::string changes =
        concat("dimension ", cut.dimension, " changes owner every ",
               cut.stretchBytes(), " bytes");
    if (blocks > 1 && cut.stretchBytes() < setup.pageBytes)
      causes.push_back(concat(changes, ", so owners share each page of ",
                              setup.pageBytes, " bytes"));
    else if (blocks > 1 && evaluation.accuracy() < goodAccuracy &&
             cut.stretchBytes() / pagesOfLongStretch < setup.pageBytes &&
             (cut.stretchBytes() % setup.pageBytes != 0 ||
              (cut.extent * cut.indexBytes % setup.pageBytes != 0 &&
               cut.extent * cut.indexBytes < evaluation.totalBytes)))
      causes.push_back(concat(changes,
                              ", and the changes fall inside pages of ",
                              setup.pageBytes, " bytes"));
    int64_t round = cut.block * cut.parts;
    int64_t most = cut.extent / round * cut.block +
                   std::min(cut.extent % round, cut.block);
    if (isUneven &&
        double(most) * double(cut.parts) > goodImbalance * double(cut.extent))
      causes.push_back(concat("dimension ", cut.dimension, " gives ", most,
                              " of its ", cut.extent, " indices to one of ",
                              cut.parts, " owners"));
  }
  if (causes.empty())
    causes.push_back(concat("the ", evaluation.pages,
                            " pages do not fall evenly to the ", positions,
                            " positions"));
  return causes;
}

/// Changes only the block sizes, and keeps each dimension on its axis.
Remedy withFittingBlocks(Setup setup) {
  for (const Cut &cut : cutsOf(setup)) {
    int64_t largest = divideUp(cut.extent, cut.parts);
    int64_t unit = indicesFillingPages(cut.indexBytes, setup.pageBytes);
    int64_t block = std::min(cut.block, largest);
    int64_t perPage = divideUp(setup.pageBytes, cut.indexBytes);
    if (unit <= largest && unit / pagesOfLongStretch <= perPage)
      block = divideUp(block, unit) * unit;
    else if (perPage > largest / pagesOfLongStretch)
      block = largest;
    else
      block = std::max(block, perPage * pagesOfLongStretch);
    Split &split = setup.spec[cut.dimension];
    split = block == largest ? Split{Policy::Blocked, split.axis}
                             : Split{Policy::BlockCyclic, split.axis, block};
  }
  return {"use blocks that fit the pages", setup};
}

Remedy withOneSplit(Setup setup, size_t dimension) {
  setup.grid = {countPositions(setup.grid)};
  setup.spec = splitOnly(setup.shape.size(), dimension, {Policy::Blocked});
  return {concat("split only dimension ", dimension, ", in one block each"),
          setup};
}

/// Moves the split dimensions to the front. Each element keeps its owner.
Remedy withSplitsFirst(const Setup &setup) {
  std::vector<int64_t> order;
  Setup reordered{{}, setup.grid, {}, setup.itemBytes, setup.pageBytes};
  for (bool isWhole : {false, true})
    for (int64_t d = 0; d < std::ssize(setup.shape); ++d)
      if ((setup.spec[d].policy == Policy::Whole) == isWhole) {
        order.push_back(d);
        reordered.shape.push_back(setup.shape[d]);
        reordered.spec.push_back(setup.spec[d]);
      }
  return {"store the dimensions in the order " + describeShape(order),
          reordered};
}

std::vector<Remedy> proposeRemedies(const Setup &setup, int64_t positions) {
  std::vector<Remedy> remedies{withFittingBlocks(setup),
                               withSplitsFirst(setup)};
  // Try the slowest dimension that is long enough, the longest, and a split
  // one.
  auto slowest = std::ranges::find_if(
      setup.shape, [&](int64_t extent) { return extent >= positions; });
  if (slowest != setup.shape.end())
    remedies.push_back(withOneSplit(setup, slowest - setup.shape.begin()));
  remedies.push_back(withOneSplit(setup, std::ranges::max_element(setup.shape) -
                                             setup.shape.begin()));
  if (std::vector<Cut> cuts = cutsOf(setup); !cuts.empty())
    remedies.push_back(withOneSplit(setup, cuts.back().dimension));
  if (setup.pageBytes > defaultPageBytes) {
    remedies.push_back({"use the usual granularity as the page size", setup});
    remedies.back().setup.pageBytes = defaultPageBytes;
  }
  return remedies;
}

bool isSame(const Setup &a, const Setup &b) {
  return a.shape == b.shape && a.grid == b.grid && a.spec == b.spec &&
         a.pageBytes == b.pageBytes;
}

} // namespace

int64_t indicesFillingPages(int64_t indexBytes, int64_t pageBytes) {
  return pageBytes / std::gcd(indexBytes, pageBytes);
}

Advice advise(const Setup &setup, const Evaluation &evaluation) {
  if (evaluation.accuracy() >= goodAccuracy &&
      evaluation.imbalance() <= goodImbalance)
    return {};
  Advice advice{findCauses(setup, evaluation)};
  constexpr double leastGain = 1.05;
  double toBeat = leastGain * evaluation.accuracy() / evaluation.imbalance();
  auto quality = [](const Remedy &it) { return it.accuracy / it.imbalance; };
  std::vector<Setup> tried{setup};
  for (Remedy &remedy :
       proposeRemedies(setup, std::ssize(evaluation.bytesPerPosition))) {
    if (std::ranges::any_of(
            tried, [&](const Setup &old) { return isSame(old, remedy.setup); }))
      continue;
    tried.push_back(remedy.setup);
    try {
      Evaluation result = remedy.setup.evaluate();
      remedy.accuracy = result.accuracy();
      remedy.imbalance = result.imbalance();
    } catch (const Error &) {
      // A setup that exceeds a limit of the evaluation is no remedy.
      continue;
    }
    if (quality(remedy) > toBeat)
      advice.remedies.insert(std::ranges::upper_bound(advice.remedies,
                                                      quality(remedy),
                                                      std::greater(), quality),
                             remedy);
  }
  return advice;
}

} // namespace dagplan::placement
