// Trips each check that only CUDA plans get.

#include "Fixtures.h"

#include "dagplan/Verify/Verify.h"

using namespace dagplan::format;

namespace dagplan::test {
namespace {

/// Each test breaks a sound CUDA plan in one way.
class VerifyCuda : public testing::Test {
protected:
  VerifyCuda() {
    plan.target = "cuda";
    plan.gpu = {"sm_80", {1}};
    plan.kernels = {{.library = "k.ptx", .symbol = "k", .writes = 1}};
    plan.kernels[0].device.emplace().block = {128, 1, 1};
    RankPlan &rank = plan.ranks.emplace_back();
    rank.buffers = {{Space::Output, DType::Float64, {8}}};
    rank.actions = {Group{2, {{0, {}, {0}}}}};
    verifyPlan(plan);
  }

  testing::AssertionResult refused(std::string_view words) {
    return failsWith(words, [&] { verifyPlan(plan); });
  }
  DeviceKernel &kernel() { return *plan.kernels[0].device; }
  Group &group() { return std::get<Group>(plan.ranks[0].actions[0]); }

  Plan plan;
};

TEST_F(VerifyCuda, Target) {
  for (const char *arch : {"", "sm_", "sm_8", "sm_8000", "gfx90a", "sm_90x"}) {
    plan.gpu->arch = arch;
    EXPECT_TRUE(refused("is not such as sm_80"));
  }
  plan.gpu->arch = "sm_90a";
  plan.target = "cpu";
  EXPECT_TRUE(refused("exactly if that is its target"));
  plan.gpu.reset();
  EXPECT_TRUE(refused("kernel 0 is for a GPU"));
}

TEST_F(VerifyCuda, StatesOnlySwap) {
  RankPlan &rank = plan.ranks[0];
  rank.buffers.resize(3, {Space::Input, DType::Float64, {8}});
  rank.inputs = {{"u", 1}, {"old", 2}};
  rank.outputs = {{"next", 0}, {"same", 1}};
  rank.states = {{"u", "u", "next"}, {"old", "old", "same"}};
  EXPECT_TRUE(refused("cannot take over another state's buffer"));
}

TEST_F(VerifyCuda, LaunchLimits) {
  kernel().sharedBytes = maxSharedBytes + 1;
  EXPECT_TRUE(refused("bytes of shared memory"));
  kernel().grid = {1, 65536, 1};
  EXPECT_TRUE(refused("no GPU takes the grid"));
  for (const std::vector<int64_t> &block :
       {std::vector<int64_t>{32}, {0, 1, 1}, {64, 32, 1}, {1, 1, 65}}) {
    kernel().block = block;
    EXPECT_TRUE(refused("no GPU takes the block"));
  }
  kernel().cubin = "../k.cubin";
  EXPECT_TRUE(refused("not in the plan's folder"));
}

TEST_F(VerifyCuda, Groups) {
  kernel().grid = {1, 1, 1};
  EXPECT_TRUE(refused("an external kernel runs once"));
  group().launches.push_back(group().launches[0]);
  EXPECT_TRUE(refused("2 launches, expected 1"));
  plan.ranks[0].buffers.push_back({Space::Tile, DType::Float64, {0}});
  EXPECT_TRUE(refused("cannot be in a CUDA plan"));
}

} // namespace
} // namespace dagplan::test
