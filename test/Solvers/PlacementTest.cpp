// Compares partitions and their page owners with counts made byte by byte.

#include "dagplan/Format/Placement/Mapping.h"
#include "dagplan/Solvers/Placement/Advice.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace dagplan::placement {
namespace {

using Numbers = std::vector<int64_t>;
using Leaves = std::vector<Leaf>;

Partition partitionOf(const Numbers &shape, const Numbers &grid,
                      std::string_view spec) {
  return Partition::fromSpec(shape, grid, parseSpec(spec));
}

std::string causeOf(const std::function<void()> &action) {
  try {
    action();
  } catch (const Error &error) {
    std::string text = error.what();
    return text.substr(0, text.find(':'));
  }
  return "accepted";
}

std::vector<Numbers> indicesOf(Extents shape) {
  std::vector<Numbers> indices{{}};
  for (int64_t extent : shape)
    for (const Numbers &outer : std::exchange(indices, {}))
      for (int64_t i = 0; i < extent; ++i) {
        indices.push_back(outer);
        indices.back().push_back(i);
      }
  return indices;
}

/// Gives each byte a vote. `owners` has the position of each element.
void expectByteVotes(const Evaluation &found, const Numbers &owners,
                     int64_t positions, int64_t itemBytes, int64_t pageBytes) {
  int64_t total = std::ssize(owners) * itemBytes, local = 0;
  Numbers bytesPerPosition(positions);
  std::vector<PageRun> runs;
  for (int64_t page = 0; page * pageBytes < total; ++page) {
    Numbers votes(positions);
    for (int64_t byte = page * pageBytes;
         byte < std::min(total, (page + 1) * pageBytes); ++byte)
      ++votes[owners[byte / itemBytes]];
    int64_t winner = std::ranges::max_element(votes) - votes.begin();
    local += votes[winner];
    bytesPerPosition[winner] += pageBytes;
    if (runs.empty() || runs.back().device != winner)
      runs.push_back({page, 0, winner});
    ++runs.back().count;
  }
  EXPECT_EQ(found.totalBytes, total);
  EXPECT_EQ(found.localBytes, local);
  EXPECT_EQ(found.bytesPerPosition, bytesPerPosition);
  EXPECT_EQ(found.allocations, std::ssize(runs));
  EXPECT_TRUE(found.runs == runs);
}

class RandomPlacement : public testing::Test {
protected:
  int64_t between(int64_t least, int64_t most) {
    return least + int64_t(random() % uint64_t(most - least + 1));
  }

  /// Checks the partition, and the same owners as a callback.
  void expectOwners(const Partition &partition, const Numbers &owners) {
    int64_t positions = countPositions(partition.grid());
    std::vector<Numbers> indices = indicesOf(partition.shape());
    for (size_t k = 0; k < indices.size(); ++k)
      ASSERT_EQ(partition.owner(indices[k]), owners[k]);

    Numbers listed(owners.size(), -1);
    for (int64_t q = 0; q < positions; ++q)
      for (int64_t j = 0; j < partition.localSize(); ++j)
        if (std::optional<Numbers> index = partition.element(q, j))
          listed[linearIndex(*index, partition.shape(), "")] = q;
    EXPECT_EQ(listed, owners);

    int64_t itemBytes = between(1, 12);
    int64_t pageBytes = itemBytes + between(0, int64_t{1} << between(0, 9));
    expectByteVotes(evaluate(partition, itemBytes, pageBytes), owners,
                    positions, itemBytes, pageBytes);
    size_t asked = 0;
    std::vector<Numbers> coordinates = indicesOf(partition.grid());
    Mapping callback(
        [&](Extents index, Extents, Extents, std::span<int64_t> at) {
          EXPECT_TRUE(std::ranges::equal(index, indices.at(asked)));
          std::ranges::copy(coordinates[owners[asked++]], at.begin());
        });
    expectByteVotes(callback.evaluate(partition.shape(), partition.grid(),
                                      itemBytes, pageBytes),
                    owners, positions, itemBytes, pageBytes);
    EXPECT_EQ(asked, owners.size());
  }

  std::mt19937_64 random{6};
};

TEST_F(RandomPlacement, SpecsAgreeWithAVoteOfEveryByte) {
  for (int trial = 0; trial < 400; ++trial) {
    Numbers shape(between(1, 5)), blocks;
    for (int64_t &extent : shape)
      extent = between(1, std::array{90, 20, 8, 5, 3}[shape.size() - 1]);
    Numbers grid(between(1, std::min<int64_t>(std::ssize(shape), 3)));
    for (int64_t &extent : grid)
      extent = between(1, std::array{40, 7, 3}[grid.size() - 1]);
    Numbers axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::shuffle(axes, random);
    std::string spec;
    for (size_t d = 0; d < shape.size(); ++d) {
      int64_t axis = axes[d], block = between(1, 3);
      int64_t policy = axis < std::ssize(grid) ? between(1, 3) : 0;
      spec +=
          (d > 0 ? "," : "") +
          std::array{concat("whole"), concat("blocked(", axis, ")"),
                     concat("cyclic(", axis, ")"),
                     concat("block_cyclic(", axis, ",", block, ")")}[policy];
      blocks.push_back(policy == 1   ? (shape[d] + grid[axis] - 1) / grid[axis]
                       : policy == 2 ? 1
                                     : block);
    }
    SCOPED_TRACE(concat(describeShape(shape), describeShape(grid), spec));
    Numbers owners;
    for (const Numbers &index : indicesOf(shape)) {
      int64_t position = 0;
      for (int64_t axis = 0; axis < std::ssize(grid); ++axis) {
        size_t d = std::ranges::find(axes, axis) - axes.begin();
        position = position * grid[axis] + index[d] / blocks[d] % grid[axis];
      }
      owners.push_back(position);
    }
    EXPECT_EQ(printSpec(parseSpec(spec)), spec);
    expectOwners(partitionOf(shape, grid, spec), owners);
  }
}

TEST_F(RandomPlacement, LeavesAgreeWithAVoteOfEveryByte) {
  for (int trial = 0; trial < 300; ++trial) {
    // The dimensions get the same factors in another order than the leaves.
    Numbers factors(between(1, 5)), padded(between(1, 3), 1), shape, grid;
    Leaves place, local;
    int64_t stride = 1;
    for (int64_t &factor : factors) {
      factor = between(1, 5);
      padded[between(0, std::ssize(padded) - 1)] *= factor;
      if (grid.empty() || (grid.size() < maxGridRank && between(0, 1) == 0)) {
        place.push_back({factor, stride, std::ssize(grid)});
        grid.push_back(factor);
      } else {
        local.push_back({factor, stride});
      }
      stride *= factor;
    }
    for (int64_t extent : padded)
      shape.push_back(std::max<int64_t>(extent - between(0, 2), 1));
    Numbers owners;
    for (const Numbers &index : indicesOf(shape)) {
      int64_t position = 0;
      for (const Leaf &leaf : place)
        position = position * leaf.extent +
                   linearIndex(index, padded, "") / leaf.stride % leaf.extent;
      owners.push_back(position);
    }
    std::ranges::shuffle(place, random);
    std::ranges::shuffle(local, random);
    SCOPED_TRACE(trial);
    expectOwners(Partition::fromLeaves(shape, padded, grid, place, local),
                 owners);
  }
}

TEST(Placement, LowersASpecToLeaves) {
  Partition partition =
      partitionOf({5, 7}, {2, 3}, " blocked(0), block_cyclic( 1, 2 ) ");
  EXPECT_EQ(describeShape(partition.paddedShape()), "[6, 12]");
  EXPECT_TRUE(
      std::ranges::equal(partition.placeMode(), Leaves{{2, 36, 0}, {3, 2, 1}}));
  EXPECT_TRUE(std::ranges::equal(partition.localMode(),
                                 Leaves{{3, 12}, {2, 6}, {2, 1}}));
  for (int64_t q = 0; q < 6; ++q)
    EXPECT_EQ(partition.offset(q), (Numbers{0, 2, 4, 36, 38, 40}[q]));
  EXPECT_TRUE(std::ranges::equal(
      partitionOf({5, 1}, {2}, "cyclic(0),whole").localMode(),
      Leaves{{3, 2}, {1, 1}}));
}

TEST(Placement, CountsPagesAndNotElementsOrRows) {
  // 2^60 elements in 2^58 rows and 2^10 pages, as a spec and as its leaves.
  Partition spec = partitionOf({int64_t{1} << 58, 4}, {2}, "whole,cyclic(0)");
  Partition leaves =
      Partition::fromLeaves(spec.shape(), spec.paddedShape(), spec.grid(),
                            spec.placeMode(), spec.localMode());
  for (const Partition &partition : {spec, leaves})
    EXPECT_EQ(evaluate(partition, 1, int64_t{1} << 50).accuracy(), 0.5);
  // 2^60 pages in 4 runs.
  EXPECT_EQ(evaluate(partitionOf({int64_t{1} << 60}, {4}, "blocked(0)"), 1, 1)
                .allocations,
            4);
}

TEST(Placement, ReadyMappingsAreSpecs) {
  Numbers shape{1, 6, 10};
  auto runs = [&](const Mapping &mapping, const Numbers &grid) {
    return mapping.evaluate(shape, grid, 4, 4).runs;
  };
  EXPECT_TRUE(
      runs(Mapping::blocked(1), {4}) ==
      runs(Mapping(partitionOf(shape, {4}, "whole,blocked(0),whole")), {4}));
  EXPECT_EQ(runs(Mapping::blocked(0), {4}).size(), 1U);
  EXPECT_TRUE(
      runs(Mapping::cyclic(), {2, 3}) ==
      runs(Mapping(partitionOf(shape, {2, 3}, "whole,cyclic(0),cyclic(1)")),
           {2, 3}));
}

TEST(Placement, PricesAMove) {
  // The five pages go from 0 0 0 1 1 to 0 1 0 1 0, and the last is half full.
  Move move =
      priceMove(evaluate(partitionOf({9}, {2}, "blocked(0)"), 4, 8),
                evaluate(partitionOf({9}, {2}, "block_cyclic(0,2)"), 4, 8));
  EXPECT_EQ(move.bytes, 12);
  EXPECT_EQ(move.sent, (Numbers{8, 4}));
  EXPECT_EQ(move.received, (Numbers{4, 8}));
}

TEST(Placement, RefusesBadSpecs) {
  for (const auto &[spec, cause] : std::vector<std::array<std::string, 2>>{
           {"", "malformed spec"},
           {"blocked(0),", "malformed spec"},
           {"blocked(0) whole", "malformed spec"},
           {"blocked,whole", "malformed spec"},
           {"blocked(0,1),whole", "malformed spec"},
           {"blocked(0x0),whole", "malformed spec"},
           {"blocked(0),whole()", "malformed spec"},
           {"block_cyclic(0,-1),whole", "malformed spec"},
           {"Blocked(0),whole", "unknown policy"},
           {"blocked(0)", "spec length differs from rank"},
           {"blocked(-1),whole", "grid axis out of range"},
           {"blocked(99999999999999999999),whole", "grid axis out of range"},
           {"blocked(0),cyclic(0)", "grid axis used twice"},
           {"whole,whole", "grid axis unused"},
           {"block_cyclic(0,0),whole", "zero block"},
           {"block_cyclic(0,4611686018427387904),whole", "size overflow"},
           {"block_cyclic(0,1152921504606846976),whole", "size overflow"},
           {"block_cyclic(0,99999999999999999999),whole", "size overflow"}})
    EXPECT_EQ(causeOf([&] { partitionOf({8, 8}, {2}, spec); }), cause) << spec;
}

TEST(Placement, RefusesBadSizes) {
  auto cause = [](const Numbers &shape, const Numbers &grid,
                  int64_t itemBytes = 1, int64_t pageBytes = 8) {
    return causeOf(
        [&] { Mapping::cyclic().evaluate(shape, grid, itemBytes, pageBytes); });
  };
  EXPECT_EQ(cause({}, {1}), "unsupported rank");
  EXPECT_EQ(cause(Numbers(maxRank, 2), {2, 2, 2, 2}), "accepted");
  EXPECT_EQ(cause(Numbers(maxRank + 1, 1), {1}), "unsupported rank");
  EXPECT_EQ(cause({4}, {1, 1, 1, 1, 1}), "unsupported rank");
  EXPECT_EQ(cause({4, -1}, {2}), "tensor extent below 1");
  EXPECT_EQ(cause({4}, {0}), "grid extent below 1");
  EXPECT_EQ(cause({4}, {2}, 0), "itemsize below 1");
  EXPECT_EQ(cause({4}, {2}, 9), "itemsize above page size");
  EXPECT_EQ(cause({INT64_MAX}, {2}), "size overflow");
  EXPECT_EQ(cause({INT64_MAX}, {1}), "size overflow");
  EXPECT_EQ(cause({INT64_MAX}, {1}, 1, INT64_MAX), "accepted");
  EXPECT_EQ(cause({INT64_MAX / 4}, {1}, 8), "size overflow");
  EXPECT_EQ(cause({4}, {maxPositions + 1}), "too large");
  EXPECT_EQ(cause({int64_t{1} << 40}, {2}), "too large");
}

TEST(Placement, RefusesBadLeaves) {
  auto cause = [](const Leaves &place, const Leaves &local,
                  const Numbers &shape = {7}, const Numbers &grid = {2}) {
    return causeOf(
        [&] { Partition::fromLeaves(shape, Numbers{8}, grid, place, local); });
  };
  EXPECT_EQ(cause({{2, 4, 0}}, {{4, 1}, {1, 0}}), "accepted");
  EXPECT_EQ(cause({{2, 4, 0}}, Leaves(17)), "bad leaf");
  EXPECT_EQ(cause({{2, 4, 0}}, {{0, 1}}), "bad leaf");
  EXPECT_EQ(cause({{2, 4, 0}}, {{4, -1}}), "bad leaf");
  EXPECT_EQ(cause({{2, 4}}, {{4, 1}}), "bad leaf");
  EXPECT_EQ(cause({{2, 4, 1}}, {{4, 1}}), "grid axis out of range");
  EXPECT_EQ(cause({{2, 4, 0}, {2, 2, 0}}, {{2, 1}}), "grid axis used twice");
  EXPECT_EQ(cause({{2, 4, 0}}, {{4, 1}}, {7}, {2, 2}), "grid axis unused");
  EXPECT_EQ(cause({{4, 2, 0}}, {{2, 1}}), "leaf and grid disagree");
  EXPECT_EQ(cause({{2, 2, 0}}, {{4, 1}}), "not an exact cover");
  EXPECT_EQ(cause({{2, 8, 0}}, {{4, 1}}), "not an exact cover");
  EXPECT_EQ(cause({{2, 2, 0}}, {{2, 1}}), "not an exact cover");
  EXPECT_EQ(cause({{2, 1, 0}}, {{INT64_MAX, 2}}), "size overflow");
  EXPECT_EQ(cause({{2, 4, 0}}, {{4, 1}}, {9}),
            "true shape outside padded shape");
  EXPECT_EQ(cause({{2, 4, 0}}, {{4, 1}}, {2, 4}),
            "true shape outside padded shape");
}

TEST(Placement, RefusesBadQueries) {
  Partition partition = partitionOf({5}, {4}, "blocked(0)");
  for (const Numbers &index : {Numbers{5}, {-1}, {}, {0, 0}})
    EXPECT_EQ(causeOf([&] { partition.owner(index); }), "out of range");
  EXPECT_EQ(causeOf([&] { partition.offset(4); }), "out of range");
  EXPECT_EQ(causeOf([&] { partition.element(0, 2); }), "out of range");
  auto cause = [](const Mapping &mapping, const Numbers &shape,
                  const Numbers &grid) {
    return causeOf([&] { mapping.evaluate(shape, grid, 1, 1); });
  };
  EXPECT_EQ(cause(Mapping(partition), {6}, {4}), "mismatch");
  EXPECT_EQ(cause(Mapping(partition), {5}, {2, 2}), "mismatch");
  EXPECT_EQ(cause(Mapping::blocked(0), {5}, {2, 2}), "mismatch");
  EXPECT_EQ(cause(Mapping::blocked(1), {5}, {2}), "out of range");
  Mapping identity([](Extents index, Extents, Extents, std::span<int64_t> at) {
    at[0] = index[0];
  });
  EXPECT_EQ(cause(identity, {5}, {4}), "out of range");
}

} // namespace
} // namespace dagplan::placement
