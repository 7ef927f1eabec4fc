// Solves random placement problems, and trips the checks of placed plans.

#include "Fixtures.h"

#include "dagplan/Format/Placement/Problem.h"
#include "dagplan/Solvers/Placement/Region.h"
#include "dagplan/Solvers/Placement/Solve.h"
#include "dagplan/Verify/CheckAllocation.h"
#include "dagplan/Verify/CheckPlacement.h"
#include "dagplan/Verify/Verify.h"

#include <random>

using namespace dagplan::placement;

namespace dagplan::test {
namespace {

constexpr int64_t page = 256;

/// Makes tensors of some rows, tasks that traverse and gather them, and a few
/// specs.
Problem randomProblem(uint64_t seed) {
  std::mt19937_64 random(seed);
  auto below = [&](size_t bound) { return int64_t(random() % bound); };
  Problem problem{{2 + below(4)}, page};
  for (int k = 0; k < 12; ++k) {
    Tensor &tensor = problem.tensors.emplace_back(
        Tensor{{1 + below(3), 1 + below(1 << below(10)), 1 + below(6)}, 4});
    if (below(4) == 0)
      tensor.asked = splitOnly(3, below(3), {Policy(1 + below(3)), 0, 0});
    for (Split &split :
         tensor.asked ? std::span(*tensor.asked) : std::span<Split>())
      split.block = split.policy == Policy::BlockCyclic ? 1 + below(40) : 0;
  }
  for (int k = 0; k < 8; ++k) {
    Task &task = problem.tasks.emplace_back(
        Task{1 + below(500), 1 + below(16), below(100000)});
    for (int access = 0; access < 4; ++access) {
      size_t id = below(problem.tensors.size());
      int64_t bytes = problem.tensors[id].bytes();
      if (below(3) > 0) {
        task.traversals.push_back(
            {id, below(2) == 0 ? bytes : bytes / problem.tensors[id].shape[0]});
        continue;
      }
      Gather &gather = task.gathers.emplace_back(Gather{id, below(20000)});
      for (int64_t samples = below(2) * 30; samples > 0; --samples)
        gather.samples.push_back({below(task.tiles()), below(bytes)});
    }
  }
  return problem;
}

TEST(Placer, SolutionsPassTheChecker) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Problem problem = randomProblem(seed);
    EXPECT_NO_THROW(check(problem, solve(problem))) << seed;
  }
}

TEST(Placer, SplitsAFlatTraversalOfAShortAxisEvenly) {
  Problem problem{{4}, page, {{{3, 1024}, 8}, {{3, 1024}, 8}}};
  problem.tasks.push_back({3072, 32, 0, false, {{0, 24576}, {1, 24576}}});
  auto solution = solve(problem);
  EXPECT_EQ(solution.placements[0].spec, "whole,blocked(0)");
  EXPECT_EQ(solution.placements[1].spec, "whole,blocked(0)");
  EXPECT_EQ(solution.assignments[0].shares.size(), 12U);
  EXPECT_EQ(solution.assignments[0].remoteBytes, 0);
}

TEST(Placer, ASpecSpreadsBackAlongALongChain) {
  Problem problem{{2}, page, std::vector<Tensor>(200, {{1024}, 8})};
  problem.tensors.back().asked = parseSpec("block_cyclic(0,128)");
  for (size_t k = 0; k + 1 < problem.tensors.size(); ++k)
    problem.tasks.push_back({1024, 32, 0, false, {{k, 8192}, {k + 1, 8192}}});
  for (const Placement &placement : solve(problem).placements)
    EXPECT_EQ(placement.spec, "block_cyclic(0,128)");
}

TEST(Placer, SpreadsSmallTensorsThatAllDevicesRead) {
  Problem problem{{3}, page, {{{3072}, 8}, {{16}, 8}, {{16}, 8}, {{16}, 8}}};
  problem.tasks.push_back(
      {3072, 32, 0, false, {{0, 24576}}, {{1, 9999}, {2, 9999}, {3, 9999}}});
  auto solution = solve(problem);
  for (int64_t k = 0; k < 3; ++k)
    EXPECT_EQ(solution.placements[1 + k].runs[0].device, k);
}

TEST(Placer, TheCheckerFindsEachFault) {
  Problem problem{{2}, page, {{{256}, 8, parseSpec("blocked(0)")}, {{4}, 8}}};
  problem.tasks.push_back({256, 32, 0, false, {{0, 2048}}, {{1, 4096}}});
  const auto sound = solve(problem);
  EXPECT_EQ(sound.assignments[0].remoteBytes, 32);
  auto finds = [&](std::string_view words, auto spoil) {
    auto solution = sound;
    spoil(solution.placements, solution.assignments[0]);
    return failsWith(words, [&] { check(problem, solution); });
  };
  EXPECT_TRUE(finds("it asks for blocked(0)", [](auto &placements, auto &) {
    placements[0] = {"", {2}, {{0, 8, 0}}, 2048};
  }));
  EXPECT_TRUE(finds("not those of blocked(0)", [](auto &placements, auto &) {
    placements[0].runs = {{0, 3, 0}, {3, 5, 1}};
  }));
  EXPECT_TRUE(
      finds("tensor 1: a run is on device 2", [](auto &placements, auto &) {
        placements[1].runs[0].device = 2;
      }));
  EXPECT_TRUE(finds("cover 4 of 8 tiles",
                    [](auto &, auto &task) { task.shares.pop_back(); }));
  EXPECT_TRUE(finds("do not end at row 255",
                    [](auto &, auto &task) { --task.shares[1].endRow; }));
  EXPECT_TRUE(finds("it has 1024 remote bytes, not 32",
                    [](auto &, auto &task) { task.shares[1].device = 0; }));
  problem.tasks[0].isExternal = true;
  EXPECT_TRUE(
      finds("an external kernel is on device 1", [](auto &, auto &) {}));
}

TEST(Placer, RegionsKeepEveryPageWithItsOwner) {
  std::mt19937_64 random(1);
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Problem problem = randomProblem(seed);
    auto solution = solve(problem);
    std::vector<allocation::Request> requests;
    std::vector<Placement> placements;
    for (int k = 0; k < 40; ++k) {
      size_t id = random() % problem.tensors.size();
      auto start = int64_t(random() % 20);
      requests.push_back({start, start + int64_t(random() % 5),
                          problem.tensors[id].bytes(), format::alignment});
      placements.push_back(solution.placements[id]);
    }
    Region region = packByOwner(requests, placements, page);
    EXPECT_EQ(allocation::check(requests, region.layout), std::nullopt);
    std::vector<int64_t> owners;
    for (const PageRun &run : region.pages)
      owners.resize(run.first + run.count, run.device);
    ASSERT_EQ(std::ssize(owners), (region.layout.bytes + page - 1) / page);
    for (size_t k = 0; k < requests.size(); ++k)
      for (const PageRun &run : placements[k].runs)
        for (int64_t byte = run.first * page;
             byte < std::min((run.first + run.count) * page, requests[k].size);
             byte += 4)
          ASSERT_EQ(owners.at((region.layout.offsets[k] + byte) / page),
                    run.device);
  }
}

/// Each test breaks a sound rank for two devices in one way.
class VerifyPlacement : public testing::Test {
protected:
  VerifyPlacement() {
    plan.target = "none";
    plan.gpu = {"sm_80", {2}, 64};
    for (format::Buffer &buffer : rank.buffers)
      buffer.placement = {"blocked(0),whole", {2}, {{0, 1, 0}, {1, 1, 1}}, 128};
    rank.buffers[Doubled].placement = {"", {2}, {{0, 1, 0}}, 64};
    rank.arenaPages = {{0, 1, 0}, {1, 1, 1}};
    group().shares = {{0, 1, 0, 0, 8}, {1, 2, 1, 8, 16}};
    EXPECT_NO_THROW(format::verifyPlan(plan));
  }
  testing::AssertionResult refused(std::string_view words) {
    return failsWith(words, [&] { format::verifyPlan(plan); });
  }
  format::Group &group() { return std::get<format::Group>(rank.actions[0]); }

  format::Plan plan = planOf({triplingRank(2)});
  format::RankPlan &rank = plan.ranks[0];
};

TEST_F(VerifyPlacement, Shares) {
  group().shares[1].device = 2;
  EXPECT_TRUE(refused("action 0 (group): a share is on device 2 of 2"));
  group().shares[0].end = 2;
  group().shares[1].device = 1;
  EXPECT_TRUE(refused("does not continue from tile 2"));
  group().shares.clear();
  EXPECT_TRUE(refused("the shares cover 0 of 2 tiles"));
}

TEST_F(VerifyPlacement, Runs) {
  rank.buffers[Next].placement = {"", {2}, {{0, 2, 1}}, 128};
  EXPECT_TRUE(refused("state 'u': its two buffers are placed differently"));
  rank.arenaPages = {{0, 2, 0}};
  EXPECT_TRUE(refused("it lies on pages of other devices"));
  rank.buffers[U].placement->localBytes = 100;
  EXPECT_TRUE(refused("are not those of blocked(0)"));
  rank.buffers[U].placement->runs[1].count = INT64_MAX;
  EXPECT_TRUE(refused("does not continue from page 1 of 2"));
  rank.buffers[U].placement.reset();
  EXPECT_TRUE(refused("it has no placement"));
  rank.arenaPages = {{0, 1, 0}};
  EXPECT_TRUE(refused("arena_pages: the runs cover 1 of 2 pages"));
  plan.gpu->pageBytes = 0;
  EXPECT_TRUE(refused("a multiple of 64 bytes"));
  plan.gpu->grid = {1};
  EXPECT_TRUE(refused("only a plan for several devices"));
}

} // namespace
} // namespace dagplan::test
