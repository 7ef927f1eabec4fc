// Trips each check of a rank's declarations, actions and memory.

#include "Fixtures.h"

#include "dagplan/Verify/Verify.h"

using namespace dagplan::format;

namespace dagplan::test {
namespace {

/// Each test breaks a sound rank in one way.
class Verify : public testing::Test {
protected:
  testing::AssertionResult refused(std::string_view words) {
    return failsWith(words, [&] { verifyPlan(planOf({rank})); });
  }
  Group &group() { return std::get<Group>(rank.actions[0]); }
  BufferId addLike(BufferId original) {
    rank.buffers.push_back(rank.buffers[original]);
    return std::ssize(rank.buffers) - 1;
  }

  RankPlan rank = triplingRank(2);
};

TEST_F(Verify, UnknownIds) {
  std::get<Copy>(rank.actions[1]).from = 4;
  EXPECT_TRUE(refused("action 1 (copy): there is no buffer 4"));
  group().launches[1].kernel = -1;
  EXPECT_TRUE(refused("there is no kernel -1"));
}

TEST_F(Verify, LaunchArity) {
  group().launches[0].parameters.clear();
  EXPECT_TRUE(refused("has 0 parameters, expected 1"));
}

TEST_F(Verify, SizesAndBounds) {
  rank.arenaBytes = 127;
  EXPECT_TRUE(refused("outside the 127 bytes of the arena"));
  rank.buffers[Doubled].offset = -64;
  EXPECT_TRUE(refused("outside the 128 bytes of tile scratch"));
  rank.buffers[U].shape = {INT64_MAX, 2};
  EXPECT_TRUE(refused("overflows"));
}

TEST_F(Verify, TooManyTiles) {
  group().tiles = maxTiles + 1;
  EXPECT_TRUE(refused("node 'tripled') has 2147483648 tiles, and the limit"));
}

TEST_F(Verify, UnknownRole) {
  rank.inputs[0].role = "strem";
  EXPECT_TRUE(refused("input 'u' has the unknown role 'strem'"));
}

TEST_F(Verify, WriteToAnInput) {
  group().launches[1].writes = {U};
  EXPECT_TRUE(refused("read-only"));
}

TEST_F(Verify, ReadBeforeWrite) {
  std::swap(rank.actions[0], rank.actions[1]);
  EXPECT_TRUE(refused("action 0 reads buffer 2"));
}

TEST_F(Verify, TileDoesNotOutliveItsGroup) {
  Group second = group();
  second.launches.erase(second.launches.begin());
  rank.actions.emplace_back(second);
  EXPECT_TRUE(refused("action 2, launch 0 reads buffer 1"));
}

TEST_F(Verify, EarlyTiles) {
  BufferId zeros = addLike(U), halo = addLike(Next);
  rank.buffers[zeros].space = Space::Constant;
  group().launches[1].reads[1] = halo;
  rank.actions.insert(rank.actions.begin(),
                      {EarlyTiles{2, {0, 1}, {halo}, zeros}, Copy{U, halo}});
  EXPECT_NO_THROW(verifyPlan(planOf({rank})));

  auto refusedWith = [&](EarlyTiles early, std::string_view words) {
    rank.actions[0] = std::move(early);
    return refused(words);
  };
  EXPECT_TRUE(refusedWith({1, {0, 1}, {halo}, zeros}, "1 is not a group"));
  EXPECT_TRUE(refusedWith({2, {0, 3}, {halo}, zeros}, "within 2 tiles"));
  EXPECT_TRUE(refusedWith({2, {0, 1}, {halo}, U}, "expected a constant"));
  EXPECT_TRUE(refusedWith({2, {0, 1}, {}, zeros}, "overtake action 1"));
  EXPECT_TRUE(refusedWith({2, {0, 1}, {Tripled}, zeros}, "cannot withhold"));
  rank.actions[1] = Copy{U, Tripled};
  EXPECT_TRUE(refusedWith({2, {0, 1}, {halo}, zeros}, "overtake action 1"));
  rank.buffers[zeros].shape = {1};
  EXPECT_TRUE(refusedWith({2, {0, 1}, {halo}, zeros}, "cannot withhold"));
}

TEST_F(Verify, UnwrittenOutput) {
  rank.actions.pop_back();
  EXPECT_TRUE(refused("nothing writes output 'next'"));
}

TEST_F(Verify, ArenaBuffersMayShareBytesOnlyInDifferentActions) {
  BufferId twin = addLike(Tripled);
  rank.actions.emplace_back(Copy{U, twin});
  verifyPlan(planOf({rank}));
  std::swap(rank.actions[1], rank.actions[2]);
  EXPECT_TRUE(refused("overlaps the live buffer 2"));
  rank.actions = {rank.actions[0], rank.actions[2], Copy{Tripled, twin}};
  EXPECT_TRUE(refused("overlaps the live buffer 2"));
}

TEST_F(Verify, TileBuffersMayShareBytesOnlyInDifferentLaunches) {
  std::vector<Launch> &launches = group().launches;
  launches.push_back({DoubleIntoTile, {U}, {addLike(Doubled)}, {8}});
  verifyPlan(planOf({rank}));
  std::swap(launches[1], launches[2]);
  EXPECT_TRUE(refused("launch 1 writes buffer 4"));
}

TEST_F(Verify, WarmUpKeepsItsTileBuffersForTheWholeGroup) {
  std::vector<Launch> &launches = group().launches;
  launches[0].warmUp = 1;
  verifyPlan(planOf({rank}));
  launches.push_back({DoubleIntoTile, {U}, {addLike(Doubled)}, {8}});
  EXPECT_TRUE(refused("launch 2 writes buffer 4"));
  launches[0].warmUp = 3;
  EXPECT_TRUE(refused("a warm-up of 3 tiles, expected 1 to 2"));
}

TEST_F(Verify, StateTakesOverOnlyAnotherState) {
  rank.inputs.push_back({"old", addLike(U)});
  rank.outputs.push_back({"same", U});
  rank.states.push_back({"old", "old", "same"});
  verifyPlan(planOf({rank}));
  rank.states[0].output = "same";
  EXPECT_TRUE(refused("shares a buffer with another state"));
  rank.states.erase(rank.states.begin());
  EXPECT_TRUE(refused("expected a state's input or an output buffer"));
}

TEST_F(Verify, StateRules) {
  rank.states.push_back({"twin", "u", "next"});
  EXPECT_TRUE(refused("shares a buffer with another state"));
  rank.buffers[Next].shape = {16};
  EXPECT_TRUE(refused("cannot feed"));
  rank.inputs[0].role = "stream";
  EXPECT_TRUE(refused("its input is a stream"));
  rank.states[0].output = "nowhere";
  EXPECT_TRUE(refused("there is no output 'nowhere'"));
  rank.outputs[0].buffer = Tripled;
  EXPECT_TRUE(refused("does not last"));
}

TEST_F(Verify, UpdateRules) {
  rank.buffers.push_back({Space::Step, DType::Int64, {}});
  rank.actions.emplace_back(Update{U, Tripled, 4, 0, ""});
  verifyPlan(planOf({rank}));
  std::get<Update>(rank.actions[2]).axis = 2;
  EXPECT_TRUE(refused("does not fit"));
  rank.states.clear();
  EXPECT_TRUE(refused("read-only"));
}

TEST_F(Verify, FilesStayInTheFolder) {
  rank.constantsFile = "../constants.bin";
  EXPECT_TRUE(refused("not in the plan's folder"));
}

} // namespace
} // namespace dagplan::test
