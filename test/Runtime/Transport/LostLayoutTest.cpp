// If a transfer's record loses its layout but keeps its fill, values are
// scrambled and no size changes. Each test checks the layout at one boundary
// that a record crosses, and then drops the layout before that boundary, to
// show that the check would notice.

#include "Network.h"

#include "Runtime/Core/JobExecutor.h"

using namespace dagplan::format;

namespace dagplan::test {
namespace {

Layout squares() { return {{4, 4}}; }

/// Notes the first bytes that leave each rank.
class RecordingTransport final : public runtime::Transport {
public:
  int64_t open(const runtime::Route &route) override {
    routes.push_back(route);
    return inner->open(route);
  }
  void start(int64_t handle) override {
    const runtime::Route &route = routes[handle];
    if (route.direction == Direction::Send)
      sent.try_emplace(route.src, route.blocks[0].begin(),
                       route.blocks[0].end());
    inner->start(handle);
  }
  void progress() override {}
  std::optional<int64_t> finished(int64_t handle) override {
    return inner->finished(handle);
  }

  std::map<int64_t, std::vector<char>> sent;

private:
  std::unique_ptr<Transport> inner = runtime::makeLocalTransport();
  std::vector<runtime::Route> routes;
};

/// Rank 0 sends rank 1 a tiled and a dense array of equal size in one message,
/// both staged and both into tiled buffers. Rank 1 relays the first to rank 2.
class LostLayout : public testing::Test {
protected:
  LostLayout() {
    auto tiled = network.source(0, DType::Float64, {8, 8}, squares());
    auto dense = network.source(0, DType::Float64, {8, 8}, Layout::dense());
    network.move(tiled, 1, "tiled", squares());
    network.move(dense, 1, "dense", squares());
    network.move(tiled, 2, "tiled", squares());
    plan = network.plan({.relayFanout = 1});
  }

  /// Drops the layout of one transfer. The rank's own plan stays valid, since
  /// it then unpacks the array.
  static void loseLayout(RankPlan &rank, int64_t id) {
    std::ranges::find(rank.transfers, id, &Transfer::id)->staging.layout =
        Layout::dense();
    for (Message &message : rank.messages)
      for (MessagePart &part : message.parts)
        if (part.transfer == id && message.direction == Direction::Receive) {
          part.staged = std::ssize(rank.buffers);
          rank.buffers.push_back(
              {Space::Arena, DType::UInt8, {512}, rank.arenaBytes});
          rank.arenaBytes += 512;
        }
  }

  /// Runs the ranks as they are, without the checks of start-up.
  std::unique_ptr<runtime::JobExecutor>
  start(std::unique_ptr<runtime::Transport> transport) {
    return std::make_unique<runtime::JobExecutor>(
        JobFolders({&folder.path(), 1}), plan.ranks, std::move(transport),
        runtime::JobOptions{.threads = 1});
  }

  /// Infers from the bytes on the wire how `sender` staged its first array.
  Staging seenOnTheWire(int64_t sender) {
    auto transport = std::make_unique<RecordingTransport>();
    const RecordingTransport &recorder = *transport;
    auto executor = start(std::move(transport));
    network.setInputs(executor->ranks(), 1);
    executor->ranks()[0]->setInput("0", counting({8, 8}).view());
    executor->step();
    auto wire =
        valuesOf<double>({DType::Float64, {}, recorder.sent.at(sender)});
    const RankPlan &executed = executor->ranks()[sender]->plan();
    bool copies = executor->ranks()[sender]->traffic().copied.count > 0 ||
                  executed.transfers.front().staging.fill == Fill::Copy;
    return {wire[16] == 4 ? squares() : Layout::dense(),
            copies ? Fill::Copy : Fill::Staged};
  }

  /// The fill and the layout are checked separately, so that a failure shows
  /// which was lost.
  static void expectSeen(const Staging &seen, bool layoutSurvives) {
    EXPECT_EQ(seen.fill, Fill::Staged);
    EXPECT_EQ(seen.layout == squares(), layoutSurvives);
  }

  Network network{3};
  Plan plan;
  WrittenPlan folder{Network(3).plan()};
};

TEST_F(LostLayout, BothRecordsShareAMessageAndArrive) {
  const std::vector<Transfer> &records = plan.ranks[0].transfers;
  EXPECT_EQ(records[0].message, records[1].message);
  EXPECT_EQ(records[0].bytes, records[1].bytes);
  EXPECT_EQ(records[1].staging, Staging(Layout::dense(), Fill::Staged));
  network.expectDelivery(plan);
}

TEST_F(LostLayout, FromThePlannerToJsonAndBack) {
  for (bool mutated : {false, true}) {
    if (mutated)
      loseLayout(plan.ranks[2], 2);
    WrittenPlan written(plan);
    expectSeen(plan.ranks[2].transfers[0].staging, !mutated);
    expectSeen(PlanFolder(written.path()).loadRank(2).transfers[0].staging,
               !mutated);
  }
}

TEST_F(LostLayout, FromTheRuntimeToTheWire) {
  expectSeen(seenOnTheWire(0), true);
  // A sender that has lost the layout believes that its array lies dense.
  plan.ranks[0].buffers[1].layout = Layout::dense();
  loseLayout(plan.ranks[0], 0);
  expectSeen(seenOnTheWire(0), false);
}

TEST_F(LostLayout, ThroughARelay) {
  expectSeen(plan.ranks[1].transfers.back().staging, true);
  expectSeen(seenOnTheWire(1), true);
  loseLayout(plan.ranks[1], 2);
  expectSeen(plan.ranks[1].transfers.back().staging, false);
  WrittenPlan written(plan);
  EXPECT_TRUE(
      failsWith("not_staged", [&] { runtime::Job job(written.path()); }));
}

TEST_F(LostLayout, OnTheReceiverAloneItStopsStartUp) {
  loseLayout(plan.ranks[2], 2);
  WrittenPlan written(plan);
  EXPECT_TRUE(failsWith("layout is tile [4, 4] on rank 1 and dense on rank 2",
                        [&] { runtime::Job job(written.path()); }));
}

TEST_F(LostLayout, WithoutThatCheckTheRunSucceedsWithWrongValues) {
  for (bool mutated : {false, true}) {
    if (mutated)
      loseLayout(plan.ranks[2], 2);
    auto executor = start(runtime::makeLocalTransport());
    network.setInputs(executor->ranks(), 1);
    executor->step();
    EXPECT_EQ(static_cast<bool>(network.delivered(executor->ranks(), 1)),
              !mutated);
  }
}

TEST_F(LostLayout, AnotherSizeIsCaughtEvenWithoutThatCheck) {
  RankPlan &receiver = plan.ranks[2];
  receiver.transfers[0].bytes = receiver.messages[0].bytes = 448;
  auto executor = start(runtime::makeLocalTransport());
  network.setInputs(executor->ranks(), 1);
  EXPECT_TRUE(failsWith("message_size: 512 bytes came instead of 448, for "
                        "transfer 2 (rank 1 to rank 2",
                        [&] { executor->step(); }));
}

} // namespace
} // namespace dagplan::test
