// A layout that is lost while its fill survives scrambles values and changes no
// size. These tests watch each boundary that a record crosses, and then lose
// the layout before it, to show that the watch would notice.

#include "Network.h"

#include "Runtime/Core/Ensemble.h"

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

  /// The mutation. The rank stays sound on its own: it now unpacks the array.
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
  std::unique_ptr<runtime::Ensemble>
  start(std::unique_ptr<runtime::Transport> transport) {
    return std::make_unique<runtime::Ensemble>(
        JobFolders({&folder.path(), 1}), plan.ranks, std::move(transport),
        runtime::JobOptions{.threads = 1});
  }

  /// What the transport can tell of the first array that `sender` sends.
  Staging seenOnTheWire(int64_t sender) {
    auto transport = std::make_unique<RecordingTransport>();
    const RecordingTransport &recorder = *transport;
    auto ensemble = start(std::move(transport));
    network.setInputs(ensemble->ranks(), 1);
    ensemble->ranks()[0]->setInput("0", counting({8, 8}).view());
    ensemble->step();
    auto wire =
        valuesOf<double>({DType::Float64, {}, recorder.sent.at(sender)});
    const RankPlan &executed = ensemble->ranks()[sender]->plan();
    bool copies = ensemble->ranks()[sender]->traffic().copied.count > 0 ||
                  executed.transfers.front().staging.fill == Fill::Copy;
    return {wire[16] == 4 ? squares() : Layout::dense(),
            copies ? Fill::Copy : Fill::Staged};
  }

  /// The two halves are asserted apart, so that a mutation shows which it hit.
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
    auto ensemble = start(runtime::makeLocalTransport());
    network.setInputs(ensemble->ranks(), 1);
    ensemble->step();
    EXPECT_EQ(static_cast<bool>(network.delivered(ensemble->ranks(), 1)),
              !mutated);
  }
}

TEST_F(LostLayout, AnotherSizeIsCaughtEvenWithoutThatCheck) {
  RankPlan &receiver = plan.ranks[2];
  receiver.transfers[0].bytes = receiver.messages[0].bytes = 448;
  auto ensemble = start(runtime::makeLocalTransport());
  network.setInputs(ensemble->ranks(), 1);
  EXPECT_TRUE(failsWith("message_size: 512 bytes came instead of 448, for "
                        "transfer 2 (rank 1 to rank 2",
                        [&] { ensemble->step(); }));
}

} // namespace
} // namespace dagplan::test
