// Checks the allocator's answers and their quality, and trips its checker.

#include "Fixtures.h"

#include "dagplan/Solvers/Allocation/Allocation.h"
#include "dagplan/Verify/CheckAllocation.h"

#include <random>

using namespace dagplan::allocation;

namespace dagplan::test {
namespace {

/// Checks the solution, and returns its bytes over the most that are live.
double packingRatio(const std::vector<Request> &requests) {
  Solution solution = solve(requests);
  EXPECT_EQ(check(requests, solution), std::nullopt);
  return static_cast<double>(solution.bytes) /
         static_cast<double>(maxLive(requests));
}

/// One buffer starts at each time.
std::vector<Request> randomRequests(unsigned seed, int64_t count,
                                    unsigned longestLife) {
  std::mt19937 random(seed);
  auto upTo = [&](unsigned most) {
    return static_cast<int64_t>(1 + random() % most);
  };
  std::vector<Request> requests;
  for (int64_t time = 0; time < count; ++time)
    requests.push_back({time, time + 1 + upTo(longestLife), upTo(50'000), 64});
  return requests;
}

TEST(Allocation, LifetimesAreHalfOpenAndSizesAreRoundedUp) {
  std::vector<Request> requests{
      {0, 2, 100, 64}, {2, 4, 1, 64}, {3, 3, 999}, {0, 4, 0}};
  EXPECT_EQ(maxLive(requests), 128);
  EXPECT_EQ(solve(requests).bytes, 128);
  requests[1].start = 1;
  EXPECT_EQ(maxLive(requests), 192);
  EXPECT_EQ(solve({}).bytes, 0);
}

TEST(Allocation, TheCheckerFindsEachFault) {
  std::vector<Request> requests{{0, 2, 16, 8}, {1, 3, 8, 8}};
  EXPECT_EQ(check(requests, {{0, 16}, 24}), std::nullopt);
  EXPECT_EQ(check(requests, {{0, 8}, 24}), "buffers 0 and 1 overlap at time 1");
  EXPECT_EQ(check(requests, {{0, 20}, 28}),
            "buffer 1 at 20 is not aligned to 8");
  EXPECT_NE(check(requests, {{0, 16}, 23}), std::nullopt);
  EXPECT_NE(check(requests, {{0}, 24}), std::nullopt);
}

TEST(Allocation, RefusesMalformedRequests) {
  for (Request request : {Request{2, 1, 8}, {0, 1, -8}, {0, 1, 8, 0}})
    EXPECT_TRUE(failsWith("buffer 0 has", [&] { solve({&request, 1}); }));
  std::vector<Request> huge(1000, {0, 1, maxArrayBytes});
  EXPECT_TRUE(failsWith("overflows", [&] { solve(huge); }));
}

TEST(Allocation, MixedAlignmentsAreKept) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::vector<Request> requests = randomRequests(seed, 25, 6);
    for (Request &request : requests)
      request.alignment = 1 + request.size * 7 % 3000;
    EXPECT_EQ(check(requests, solve(requests)), std::nullopt);
  }
}

TEST(Allocation, RandomLifetimesPackWithinFivePercent) {
  for (unsigned seed = 0; seed < 20; ++seed)
    EXPECT_LE(packingRatio(randomRequests(seed, 150, 2 + 3 * seed)), 1.05)
        << seed;
}

TEST(Allocation, LargeProblemsPackWell) {
  EXPECT_EQ(packingRatio(randomRequests(1, 50'000, 1)), 1.0);
  EXPECT_LE(packingRatio(randomRequests(1, 50'000, 40'000)), 1.05);
}

TEST(Allocation, IsDeterministic) {
  std::vector<Request> requests = randomRequests(3, 100, 8);
  EXPECT_EQ(solve(requests).offsets, solve(requests).offsets);
}

} // namespace
} // namespace dagplan::test
