// Compares rank maps and patches with plain arrays, and checks their JSON.

#include "Fixtures.h"

#include "dagplan/Format/RankMap/Facts.h"

#include <random>

namespace dagplan::test {
namespace {

using Map = RankMap<int>;
using Patch = RankPatch<int>;
using Spans = std::vector<RankSpan<int>>;
/// A patch as a plain array, with 0 where it has no value.
using Plain = std::vector<int>;

Plain listed(const Map &map) {
  Plain values;
  for (const auto &[range, value] : map.spans()) {
    EXPECT_EQ(range.start, values.size());
    values.insert(values.end(), range.size(), value);
  }
  return values;
}

Map mapFrom(uint64_t ranks, int fallback, const Spans &spans) {
  Map map(ranks, fallback);
  map.merge(Patch(spans));
  return map;
}

Patch patchOf(const Plain &values) {
  Patch patch;
  for (uint64_t rank = 0; rank < values.size(); ++rank)
    if (values[rank] != 0)
      patch.add({rank, rank + 1}, values[rank]);
  return patch;
}

Map mapOf(const Plain &values) {
  return mapFrom(values.size(), 0, patchOf(values).spans());
}

Spans merged(const Spans &left, const Spans &right) {
  Patch patch = Patch(left);
  patch.merge(Patch(right));
  return patch.spans();
}

Plain overlaid(Plain left, const Plain &right) {
  for (size_t k = 0; k < left.size(); ++k)
    left[k] = right[k] != 0 ? right[k] : left[k];
  return left;
}

Plain blocks(std::mt19937 &random, size_t ranks, size_t longest) {
  Plain values;
  while (values.size() < ranks)
    values.insert(values.end(), 1 + random() % longest, random() % 4);
  values.resize(ranks);
  return values;
}

template <typename T = int>
RankMap<T> reread(const std::string &text) {
  return JsonField::parse(text, "a.json").as<RankMap<T>>();
}

TEST(RankMap, IsCanonical) {
  Map map = mapFrom(10, 0, {{{6, 9}, 2}, {{2, 4}, 1}});
  EXPECT_EQ(listed(map), (Plain{0, 0, 1, 1, 0, 0, 2, 2, 2, 0}));
  EXPECT_EQ(map.storage().runs.size(), 5U);
  EXPECT_EQ(map.storage().table, (Plain{0, 1, 2}));
  EXPECT_EQ(map.find(10), nullptr);

  Map none = mapFrom(0, 7, {});
  EXPECT_TRUE(none.storage().runs.empty() && none.storage().table.empty());
  EXPECT_EQ(none.find(0), nullptr);
  EXPECT_EQ(Map(1).spans(), (Spans{{{0, 1}, 0}}));
  EXPECT_EQ(mapFrom(1, 7, {{{0, 1}, 8}}).storage().table, Plain{8});

  constexpr uint64_t many = uint64_t{1} << 60;
  EXPECT_EQ(mapFrom(many, 3, {{{5, 6}, 4}}).spans(),
            (Spans{{{0, 5}, 3}, {{5, 6}, 4}, {{6, many}, 3}}));
}

TEST(RankMap, RefusesAndStaysIntact) {
  Patch patch;
  patch.add({10, 12}, 3);
  patch.add({5, 8}, 2);
  patch.add({8, 10}, 2);
  Spans before{{{5, 10}, 2}, {{10, 12}, 3}};
  EXPECT_EQ(patch.spans(), before);
  EXPECT_TRUE(
      failsWith("empty_range: the span 3..3", [&] { patch.add({3, 3}, 1); }));
  EXPECT_TRUE(failsWith("overlapping_ranges: the spans 5..10 and 4..6",
                        [&] { patch.add({4, 6}, 2); }));
  EXPECT_EQ(patch.spans(), before);

  Map map(11, 1);
  EXPECT_TRUE(failsWith("out_of_bounds: the span 10..12 goes beyond the 11",
                        [&] { map.merge(patch); }));
  EXPECT_EQ(listed(map), Plain(11, 1));
  EXPECT_TRUE(
      failsWith("empty_range: the span 4..2", [] { Patch({{{4, 2}, 1}}); }));
  EXPECT_TRUE(failsWith("overlapping_ranges: the spans 0..3 and 2..4",
                        [] { Patch({{{2, 4}, 1}, {{0, 3}, 1}}); }));
}

TEST(RankMap, RefusesBadFiles) {
  auto withRuns = [](std::initializer_list<std::array<const char *, 3>> runs) {
    std::string text;
    for (auto [start, end, id] : runs)
      text += concat(text.empty() ? "" : ",", R"({"start":)", start,
                     R"(,"end":)", end, R"(,"id":)", id, "}");
    return concat(R"({"shape":[4],"rep":"compressed","table":[7,7],"runs":[)",
                  text, "]}");
  };
  std::vector<std::pair<std::string, std::string>> cases{
      {withRuns({{"0", "1", "0"}, {"2", "4", "0"}}), "runs[1].start: there"},
      {withRuns({{"0", "3", "0"}}), "runs: there is a gap at rank 3"},
      {withRuns({{"0", "3", "0"}, {"2", "4", "0"}}), "runs[1].start: it is 2"},
      {withRuns({{"2", "4", "0"}, {"0", "2", "0"}}), "runs[0].start"},
      {withRuns({{"0", "0", "0"}}), "runs[0].end"},
      {withRuns({{"0", "5", "0"}}), "runs[0].end"},
      {withRuns({{"0", "4", "2"}}), "runs[0].id"},
      {withRuns({{"0", "4", "4294967296"}}), "runs[0].id"},
      {withRuns({{"0", "18446744073709551616", "0"}}), "runs[0].end"},
      {withRuns({{"-1", "4", "0"}}), "runs[0].start"},
      {R"({"shape":[1],"rep":"sparse"})", "rep: expected"},
      {R"({"shape":[2],"rep":"dense","values":[1]})", "values: rank_count"},
      {R"({"shape":[1],"rep":"dense","values":[2147483648]})", "values[0]"},
      {R"({"shape":[4294967296,4294967296],"rep":"dense"})", "shape"},
      {R"({"shape":[1],"rep":"den)", ""},
      {std::string(5000, '[') + std::string(5000, ']'), "it is nested"}};
  for (const auto &bad : cases)
    EXPECT_TRUE(failsWith("invalid_rank_map: a.json: " + bad.second,
                          [&] { reread(bad.first); }));
  Map joined = reread(withRuns({{"0", "1", "1"}, {"1", "4", "0"}}));
  EXPECT_EQ(toJson(joined), toJson(Map(4, 7)));
}

TEST(RankMap, MergesWithTheRightSideWinning) {
  Spans ones{{{0, 10}, 1}};
  EXPECT_EQ(merged(ones, {{{3, 6}, 2}}),
            (Spans{{{0, 3}, 1}, {{3, 6}, 2}, {{6, 10}, 1}}));
  EXPECT_EQ(merged({{{0, 4}, 5}}, {{{2, 6}, 5}}), (Spans{{{0, 6}, 5}}));
  EXPECT_EQ(merged(ones, {}), ones);
  EXPECT_EQ(merged({}, ones), ones);
  EXPECT_EQ(merged({{{0, 5}, 1}, {{5, 10}, 2}}, {{{3, 7}, 1}}),
            (Spans{{{0, 7}, 1}, {{7, 10}, 2}}));

  Map grid = mapOf({1, 1, 1, 2, 2, 3, 3, 4, 4, 4});
  grid.merge(Patch({{{3, 7}, 9}}));
  EXPECT_EQ(grid.spans(), (Spans{{{0, 3}, 1}, {{3, 7}, 9}, {{7, 10}, 4}}));
  EXPECT_EQ(grid.storage().table, (Plain{1, 9, 4}));
}

TEST(RankMap, AllSmallMergesMatchAnArray) {
  // Patches of fewer ranks are among those of six.
  std::vector<Plain> arrays;
  std::vector<Patch> patches;
  for (int code = 0; code < 729; ++code) {
    Plain &values = arrays.emplace_back();
    for (int rest = code; values.size() < 6; rest /= 3)
      values.push_back(rest % 3);
    patches.push_back(patchOf(values));
  }
  for (size_t left = 0; left < arrays.size(); ++left)
    for (size_t right = 0; right < arrays.size(); ++right) {
      size_t code = 0;
      for (size_t k = 6; k-- > 0;)
        code = 3 * code + arrays[arrays[right][k] != 0 ? right : left][k];
      Patch patch = patches[left];
      patch.merge(patches[right]);
      ASSERT_TRUE(patch.spans() == patches[code].spans());
      if (std::ranges::count(arrays[left], 0) > 0)
        continue;
      Map map = mapOf(arrays[left]);
      map.merge(patches[right]);
      Map expected = mapOf(arrays[code]);
      ASSERT_TRUE(map.storage().runs == expected.storage().runs &&
                  map.storage().table == expected.storage().table);
    }
}

TEST(RankMap, AnyGroupingOfLargePatchesMatchesAnArray) {
  std::mt19937 random(1);
  for (int round = 0; round < 12; ++round) {
    Plain expected(3000);
    Map packed(3000);
    std::vector<Patch> patches;
    for (int k = 0; k < 8; ++k) {
      Plain values = blocks(random, 3000, 1 + random() % 200);
      expected = overlaid(expected, values);
      Spans shuffled = patchOf(values).spans();
      std::ranges::shuffle(shuffled, random);
      Patch &patch = patches.emplace_back();
      for (auto [range, value] : shuffled)
        patch.add(range, value);
      ASSERT_EQ(patch.spans(), Patch(shuffled).spans());
      packed.merge(patch);
    }
    while (patches.size() > 1) {
      auto left = patches.begin() + random() % (patches.size() - 1);
      left->merge(left[1]);
      patches.erase(left + 1);
    }
    EXPECT_EQ(patches[0].spans(), patchOf(expected).spans());
    EXPECT_EQ(listed(packed), expected);
  }
}

TEST(RankMap, BothJsonFormsAnswerAlike) {
  std::mt19937 random(2);
  Plain alternating;
  while (alternating.size() < 60)
    alternating.push_back(alternating.size() % 2);
  for (const Plain &values : {Plain(60, 3), alternating, blocks(random, 60, 9)})
    for (const std::string &text :
         {toJson(mapOf(values)),
          concat(R"({"shape":[3,4,5],"rep":"dense","values":)", toJson(values),
                 "}")}) {
      Map map = reread(text);
      EXPECT_EQ(listed(map), values);
      EXPECT_EQ(map, mapOf(values));
      for (uint64_t rank = 0; rank < 60; ++rank)
        EXPECT_EQ(*map.find(rank), values[rank]);
    }
}

TEST(RankMap, HasGoldenBytes) {
  std::string packed =
      R"({"shape":[6],"rep":"compressed","table":["a","b"],"runs":[)"
      R"({"start":0,"end":5,"id":0},{"start":5,"end":6,"id":1}]})";
  auto letters = mapOf({0, 0, 0, 0, 0, 1}).transform([](int value) {
    return std::string(value == 0 ? "a" : "b");
  });
  EXPECT_EQ(toJson(letters), packed);
  EXPECT_EQ(reread<std::string>(packed), letters);

  std::string dense = R"({"shape":[3],"rep":"dense","values":[4,8,15]})";
  RankFacts facts(3);
  for (auto [range, value] : mapOf({4, 8, 15}).spans())
    facts.add("x", range.start, value);
  EXPECT_EQ(toJson(facts), R"({"x":)" + dense + "}");
  EXPECT_EQ(listed(reread(dense)), (Plain{4, 8, 15}));

  std::string sparse = R"({"rep":"patch","table":[1],"runs":[)"
                       R"({"start":2,"end":18446744073709551615,"id":0}]})";
  Patch patch = Patch({{{2, UINT64_MAX}, 1}});
  EXPECT_EQ(toJson(patch), sparse);
  EXPECT_EQ(JsonField::parse(sparse, "").as<Patch>().spans(), patch.spans());
}

TEST(RankMap, TransformsEachValueOnceAndJoinsEqualResults) {
  EXPECT_EQ(mapOf({1, 1, 2, 1}).transform([](int) { return 7; }), Map(4, 7));

  Plain seen;
  EXPECT_TRUE(failsWith("at 2", [&] {
    mapOf({1, 2, 1, 3}).transform([&](int value) {
      seen.push_back(value);
      if (value > 1)
        fail("at ", value);
      return value;
    });
  }));
  EXPECT_EQ(seen, (Plain{1, 2}));
}

TEST(RankFacts, AreMapsOrPatchesAndPrintBriefly) {
  RankFacts facts(100);
  for (int rank = 0; rank < 100; ++rank) {
    facts.add("peer", rank, offsetToPeer(rank, (rank + 99) % 100, 100));
    facts.add("bytes", rank, rank * 37 % 100);
    facts.add("kind", rank, rank == 7 ? "odd" : "plain");
  }
  facts.add("lone", 3, true);
  EXPECT_EQ(facts.describe(),
            "  peer: -1 on ranks 0-99\n"
            "  bytes: min 0, median 49, max 99; most on rank 27, then rank 54, "
            "then rank 81\n"
            "  kind: \"plain\" on ranks 0-6,8-99; \"odd\" on rank 7\n"
            "  lone: true on rank 3\n");
  JsonField json = JsonField::parse(toJson(facts), "a.json");
  EXPECT_EQ(json["peer"]["rep"].text(), "compressed");
  EXPECT_EQ(json["bytes"]["rep"].text(), "dense");
  EXPECT_EQ(json["lone"]["rep"].text(), "patch");
  facts.requireSame(json);
  facts.add("lone", 4, true);
  EXPECT_TRUE(failsWith("a.json: lone: it is wrong for rank 4",
                        [&] { facts.requireSame(json); }));
}

} // namespace
} // namespace dagplan::test
