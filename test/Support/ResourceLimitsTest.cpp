// Reads limits from made-up /proc and /sys trees, and checks what ranks may
// take.

#include "dagplan/Support/ResourceLimits.h"
#include "dagplan/Runtime/Core/HostMemory.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/StagedOutput.h"

#include <gtest/gtest.h>

#include <climits>
#include <map>

namespace dagplan::test {
namespace {

struct Machine {
  /// The names of `files` start in sys/fs/cgroup.
  Machine(std::string_view groups,
          const std::map<std::string, std::string> &files) {
    put("proc/self/cgroup", groups);
    put("proc/meminfo", "MemTotal: 100 kB\nMemAvailable: 60 kB\n"
                        "SwapTotal: 0 kB\nAnonPages: 20 kB\nShmem: 5 kB\n");
    for (const auto &[name, text] : files)
      put("sys/fs/cgroup/" + name, text);
  }

  void put(const std::string &name, std::string_view text) const {
    create_directories((root.path() / name).parent_path());
    writeFile(root.path() / name, text);
  }

  TemporaryFolder root;
};

/// Lists the bytes of each limit, and those that are held.
using Figures = std::vector<std::pair<int64_t, int64_t>>;

Figures figuresOf(const ControlGroups &groups) {
  Figures figures;
  for (const MemoryLimit &limit : groups.memoryLimits())
    figures.emplace_back(limit.bytes, limit.heldBytes);
  return figures;
}

TEST(ControlGroups, FindsEachLimitOfVersion2) {
  Machine machine("0::/job/step/task\n",
                  {{"job/memory.max", "9000\n"},
                   {"job/memory.stat", "anon 7000\nfile 900\nshmem 500\n"},
                   {"job/cpu.max", "250000 100000\n"},
                   {"job/step/memory.max", "5000\n"},
                   {"job/step/memory.stat", "anon 1000\nshmem 0\n"},
                   {"job/step/task/memory.max", "max\n"},
                   {"job/step/task/cpu.max", "max 100000\n"},
                   {"other/memory.max", "1\n"}});
  ControlGroups groups(machine.root.path());
  EXPECT_EQ(figuresOf(groups),
            (Figures{{102400, 25600}, {9000, 7500}, {5000, 1000}}));
  EXPECT_EQ(groups.processors(), 3);
}

TEST(ControlGroups, FindsAContainersGroupOfVersion1AtTheTop) {
  Machine machine("4:memory:/docker/a:b\n2:cpu,cpuacct:/docker/a:b\n0::/\n",
                  {{"memory/memory.limit_in_bytes", "5000\n"},
                   {"memory/memory.stat",
                    "rss 1\nshmem 1\ntotal_rss 700\ntotal_shmem 50\n"},
                   {"cpu,cpuacct/cpu.cfs_quota_us", "200000\n"},
                   {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  ControlGroups groups(machine.root.path());
  EXPECT_EQ(figuresOf(groups), (Figures{{102400, 25600}, {5000, 750}}));
  EXPECT_EQ(groups.processors(), 2);
}

TEST(ControlGroups, MayHaveNoLimits) {
  Machine machine("1:cpu:/\n0::/\n", {{"cpu/cpu.cfs_quota_us", "-1\n"},
                                      {"cpu/cpu.cfs_period_us", "100000\n"}});
  ControlGroups groups(machine.root.path());
  EXPECT_EQ(figuresOf(groups), (Figures{{102400, 25600}}));
  EXPECT_EQ(groups.processors(), INT_MAX);
}

/// The ranks of one host, which take their turns at a sum one after the other.
/// A rank's second turn gives it the whole sum.
class TurnTakers final : public runtime::Communicator {
public:
  int64_t rank() const override { return current; }
  int64_t size() const override { return 3; }
  std::vector<int64_t> ranksOnHost() const override { return {0, 1, 2}; }
  void sumOnHost(std::span<uint64_t> values) override {
    given[current].assign(values.begin(), values.end());
    for (const auto &[rank, theirs] : given)
      for (size_t k = 0; rank != current && k < values.size(); ++k)
        values[k] += theirs[k];
  }

  void sum(std::span<uint64_t>) override {}
  std::vector<std::string> gather(const std::string &) override { return {}; }
  std::string broadcast(std::string text) override { return text; }
  std::vector<std::string> exchange(std::span<const std::string>) override {
    return {};
  }
  void waitUntilAllFinish() override {}
  std::unique_ptr<runtime::Transport> makeTransport(int64_t) override {
    return nullptr;
  }
  int64_t transports() const override { return 0; }
  std::unique_ptr<Communicator> duplicate(int64_t) override { return nullptr; }
  void abort(int) override {}

  int64_t current = 0;

private:
  std::map<int64_t, std::vector<uint64_t>> given;
};

/// Ranks 0 and 1 share a group of 5,000 bytes, and rank 2 has one to itself.
std::vector<std::vector<runtime::Demand>> demandsOfThreeRanks(int64_t bytes) {
  Machine machine("", {{"a/memory.max", "5000\n"},
                       {"a/memory.stat", "anon 1000\n"},
                       {"b/memory.max", "5000\n"}});
  TurnTakers ranks;
  std::vector<std::vector<runtime::Demand>> demands(3);
  for (int turn = 0; turn < 6; ++turn) {
    ranks.current = turn % 3;
    machine.put("proc/self/cgroup", ranks.current < 2 ? "0::/a\n" : "0::/b\n");
    demands[ranks.current] = runtime::sumDemands(
        &ranks, bytes, ControlGroups(machine.root.path()).memoryLimits());
  }
  return demands;
}

TEST(HostMemory, CountsAllRanksOfAControlGroup) {
  for (const auto &demands : demandsOfThreeRanks(2000))
    EXPECT_NO_THROW(runtime::requireRoomForAll(demands, "the arrays"));
  auto demands = demandsOfThreeRanks(2001);
  EXPECT_THROW(runtime::requireRoomForAll(demands[0], "the arrays"), Error);
  EXPECT_THROW(runtime::requireRoomForAll(demands[1], "the arrays"), Error);
  EXPECT_NO_THROW(runtime::requireRoomForAll(demands[2], "the arrays"));
  EXPECT_EQ(demands[2].front().allBytes, 3 * 2001);
}

TEST(HostMemory, ServesSnapshotsInTheOrderOfTheRanks) {
  auto demands = demandsOfThreeRanks(3000);
  EXPECT_EQ(runtime::roomAfterEarlierRanks(demands[0]), 4000);
  EXPECT_EQ(runtime::roomAfterEarlierRanks(demands[1]), 1000);
  EXPECT_EQ(runtime::roomAfterEarlierRanks(demands[2]), 5000);
}

} // namespace
} // namespace dagplan::test
