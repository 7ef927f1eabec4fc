// Tests which thread is to touch each page first, and on which NUMA node it
// runs.

#include "Fixtures.h"

#include "Runtime/Core/MappedMemory.h"
#include "Runtime/Core/NumaNodes.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/StagedOutput.h"

namespace dagplan::test {
namespace {

TEST(FirstTouch, DividesEachBlockAmongItsThreads) {
  using runtime::ownersOfPages;
  EXPECT_EQ(ownersOfPages(55, 10, {{0, 55, 1, 3}}),
            (std::vector{0, 0, 1, 1, 2, 2}));
  EXPECT_EQ(ownersOfPages(100, 10, {{10, 80, 2, 2}}),
            (std::vector{0, 0, 0, 1, 1, 0, 0, 1, 1, 0}));
  EXPECT_EQ(
      ownersOfPages(60, 10, {{0, 40, 1, 2}, {30, 30, 1, 3}, {0, 0, 1, 2}}),
      (std::vector{0, 0, 1, 1, 1, 2}));
}

TEST(FirstTouch, KeepsConsecutiveThreadsOnOneNode) {
  TemporaryFolder nodes;
  for (auto [name, list] : {std::pair{"node0", "0-1,4,6-7\n"},
                            {"node1", "2-3,5\n"},
                            {"node2", "\n"}}) {
    create_directory(nodes.path() / name);
    writeFile(nodes.path() / name / "cpulist", list);
  }
  writeFile(nodes.path() / "online", "0-2\n");
  auto place = [&](int threads, const std::vector<int> &allowed) {
    return runtime::processorsOfThreads(threads, allowed, nodes.path());
  };
  std::vector all{0, 1, 2, 4, 5, 7}, first{0, 1, 4, 7}, second{2, 5};
  EXPECT_EQ(place(6, all),
            (std::vector{first, first, first, first, second, second}));
  EXPECT_EQ(place(3, all), (std::vector{first, first, second}));
  EXPECT_EQ(place(2, all), std::vector(2, all));
  std::vector withUnknown{0, 2, 9};
  EXPECT_EQ(place(3, withUnknown), std::vector(3, withUnknown));
}

} // namespace
} // namespace dagplan::test
