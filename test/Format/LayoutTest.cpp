// Checks tiled layouts, and conversions between them, against their definition.

#include "Fixtures.h"

#include "dagplan/Runtime/Core/LayoutConverter.h"

#include <random>

using namespace dagplan::format;

namespace dagplan::test {
namespace {

using Extents = std::vector<int64_t>;

/// Starts from bytes that are not zero, to show that padding is cleared.
Array convert(const Array &array, const Layout &from, const Layout &to) {
  runtime::LayoutConverter converter(array.dtype, array.shape, from, to);
  Array result{array.dtype, array.shape,
               std::vector<char>(converter.targetBytes(), '?')};
  converter.convert(array.bytes.data(), result.bytes.data());
  return result;
}

/// Places each element by the definition of a tiled layout.
std::vector<char> tileByDefinition(const Array &array, const Extents &tile) {
  int64_t size = itemSize(array.dtype);
  std::vector<char> tiled(storedBytes(array.dtype, array.shape, {tile}));
  for (int64_t element = 0; element * size < std::ssize(array.bytes);
       ++element) {
    int64_t whichTile = 0, inTile = 0, tiles = 1, tileSize = 1, rest = element;
    for (size_t axis = tile.size(); axis-- > 0; rest /= array.shape[axis]) {
      int64_t index = rest % array.shape[axis];
      whichTile += index / tile[axis] * tiles;
      inTile += index % tile[axis] * tileSize;
      tiles *= (array.shape[axis] + tile[axis] - 1) / tile[axis];
      tileSize *= tile[axis];
    }
    std::copy_n(&array.bytes[element * size], size,
                &tiled[(whichTile * tileSize + inTile) * size]);
  }
  return tiled;
}

TEST(Layout, KnownOrders) {
  EXPECT_EQ(
      valuesOf<double>(convert(counting({8, 8}), {}, {{4, 4}}).view())[16], 4);
  EXPECT_EQ(valuesOf<double>(convert(counting({5, 3}), {}, {{4, 1}}).view()),
            (std::vector<double>{0,  3, 6, 9, 1,  4, 7, 10, 2,  5, 8, 11,
                                 12, 0, 0, 0, 13, 0, 0, 0,  14, 0, 0, 0}));
}

TEST(Layout, RandomShapesMatchTheDefinitionAndRoundTrip) {
  std::mt19937 random(1); // NOLINT(*-random-generator-seed)
  auto draw = [&](size_t axes, int64_t least) {
    Extents extents(axes);
    for (int64_t &extent : extents)
      extent = least + static_cast<int64_t>(random() % 5);
    return extents;
  };
  for (int round = 0; round < 650; ++round) {
    size_t axes = round % 5;
    Array array{static_cast<DType>(round % 13),
                draw(axes, round % 7 == 0 ? 0 : 1)};
    array.bytes.resize(storedBytes(array.dtype, array.shape, {}));
    for (char &byte : array.bytes)
      byte = static_cast<char>(random());
    Extents firstTile = draw(axes, 1), secondTile = draw(axes, 1);
    Layout first = tiledLayout(array.dtype, array.shape, firstTile);
    Layout second = tiledLayout(array.dtype, array.shape, secondTile);
    SCOPED_TRACE(describeShape(array.shape) + describeShape(firstTile));

    Array tiled = convert(array, {}, first);
    ASSERT_EQ(tiled.bytes, tileByDefinition(array, firstTile));
    Array retiled = convert(tiled, first, second);
    ASSERT_EQ(retiled.bytes, tileByDefinition(array, secondTile));
    ASSERT_EQ(convert(retiled, second, {}).bytes, array.bytes);
  }
}

TEST(Layout, ATileThatChangesNothingIsDense) {
  Extents shape{8, 8};
  for (const Extents &tile : {Extents{8, 8}, {1, 1}, {4, 8}, {1, 4}})
    EXPECT_TRUE(tiledLayout(DType::Int8, shape, tile).isDense());
  for (const Extents &tile : {Extents{4, 4}, {8, 1}, {3, 8}, {1, 16}})
    EXPECT_FALSE(tiledLayout(DType::Int8, shape, tile).isDense());
}

TEST(Layout, RefusesInvalidTiles) {
  for (const Extents &tile : {Extents{4}, {}, {4, 0}, {-1, 4}, {INT64_MAX, 2}})
    EXPECT_TRUE(failsWith("invalid_layout", [&] {
      tiledLayout(DType::Int8, Extents{8, 8}, tile);
    }));
}

} // namespace
} // namespace dagplan::test
