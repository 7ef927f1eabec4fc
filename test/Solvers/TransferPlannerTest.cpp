// Plans the transfers of small jobs, runs them, and checks what arrives.

#include "Network.h"

#include <random>

using namespace dagplan::format;

namespace dagplan::test {
namespace {

using Extents = std::vector<int64_t>;
constexpr DType f32 = DType::Float32;

Layout dense() { return Layout::dense(); }
Layout blocks() { return {{4, 4}}; }
Layout columns() { return {{4, 1}}; }

TEST(TransferPlanner, EveryMixOfLayoutsDelivers) {
  for (const Layout &sender : {dense(), blocks(), columns()})
    for (const Layout &staging : {dense(), blocks(), columns()})
      for (const Layout &receiver : {dense(), blocks(), columns()}) {
        Network network(2);
        auto array = network.source(0, f32, {7, 6}, sender);
        network.move(array, 1, "first", receiver, staging);
        network.move(array, 1, "again", receiver, staging);
        Plan plan = network.plan();
        const std::vector<Transfer> &records = plan.ranks[1].transfers;
        EXPECT_EQ(
            records[0].staging,
            Staging(staging, sender == staging ? Fill::Staged : Fill::Copy));
        EXPECT_EQ(records[1].staging, Staging(staging, Fill::Staged));
        network.expectDelivery(plan);
      }
}

TEST(TransferPlanner, AutoKeepsOnlyATileThatBothEndsShare) {
  Network network(2);
  auto array = network.source(0, f32, {8, 8}, blocks());
  network.move(array, 1, 0, blocks());
  RankPlan sender = network.plan().ranks[0], receiver = network.plan().ranks[1];
  EXPECT_EQ(sender.transfers[0].staging, Staging(blocks(), Fill::Staged));
  for (const RankPlan *end : {&sender, &receiver})
    EXPECT_EQ(end->messages[0].parts[0].staged,
              end->messages[0].parts[0].array);
  network.move(array, 1, 1, columns());
  EXPECT_EQ(network.plan().ranks[0].transfers[1].staging,
            Staging(dense(), Fill::Copy));
}

TEST(TransferPlanner, ABlockKeepsItsTileUnlessItCutsOne) {
  Buffer array{Space::Arena, f32, {14, 8}, 0, "", blocks()};
  auto rows = [&](int64_t first, int64_t count) {
    return transfers::layoutOfBlock(array, Extents{first, 0},
                                    Extents{count, 8});
  };
  EXPECT_EQ(rows(4, 8), blocks());
  EXPECT_EQ(rows(8, 6), blocks());
  EXPECT_EQ(rows(5, 8), dense());
  EXPECT_EQ(rows(4, 7), dense());
}

TEST(TransferPlanner, StagesOnceForThreePeers) {
  Network network(4);
  auto input = network.source(0, f32, {8, 8}, std::nullopt);
  for (int64_t peer : {1, 2, 3})
    network.move(input, peer, "u");
  runtime::Traffic twoSteps = network.expectDelivery(network.plan())[0];
  EXPECT_EQ(twoSteps.copied.count, 2);
  EXPECT_EQ(twoSteps.sent.count, 6);
}

TEST(TransferPlanner, AStagedArrayIsNotCopied) {
  Network network(2);
  network.move(network.source(0, f32, {8, 8}, dense()), 1, "u");
  for (const runtime::Traffic &end : network.expectDelivery(network.plan()))
    EXPECT_EQ(end.copied.bytes + end.converted.bytes, 0);
}

TEST(TransferPlanner, RelaysReachEveryRankInTheFirstHopsLayout) {
  Network network(9);
  auto array = network.source(0, f32, {8, 8}, dense());
  for (int64_t peer = 1; peer <= 8; ++peer)
    network.move(array, peer, "u", peer % 2 == 0 ? blocks() : dense(),
                 blocks());
  Plan plan = network.plan({.relayFanout = 2});
  for (const RankPlan &rank : plan.ranks)
    for (const Transfer &hop : rank.transfers)
      EXPECT_EQ(hop.staging,
                Staging(blocks(), hop.id == 0 ? Fill::Copy : Fill::Staged));
  for (const runtime::Traffic &twoSteps : network.expectDelivery(plan))
    EXPECT_LE(twoSteps.sent.count, 4);
}

TEST(TransferPlanner, ARankThatWaitsLateRelaysToNoneThatWaitsEarlier) {
  Network network(3);
  auto array = network.source(0, f32, {3}, dense());
  network.send(array, 1, "u");
  network.move(network.move(array, 2, "u"), 1, "answer");
  network.receive(1, array, "u");
  Plan plan = network.plan({.relayFanout = 1});
  EXPECT_EQ(plan.ranks[0].transfers.size(), 1U);
  network.expectDelivery(plan);
}

TEST(TransferPlanner, CombinesUpToTheCap) {
  Network network(2);
  for (const Extents &shape : {Extents{3}, {0}, {100}, {}, {16}, {0, 2}})
    network.move(network.source(0, f32, shape, dense()), 1,
                 describeShape(shape));
  for (auto [cap, messages] : {std::pair{0, 6U}, {1 << 20, 1U}, {128, 3U}}) {
    Plan plan = network.plan({.coalesceBytes = cap});
    EXPECT_EQ(plan.ranks[0].messages.size(), messages);
    network.expectDelivery(plan);
  }
}

TEST(TransferPlanner, DependentExchangesAreNotCombined) {
  Network network(2);
  auto array = network.source(0, f32, {3}, dense());
  network.move(network.move(network.move(array, 1, "a"), 0, "b"), 1, "c");
  EXPECT_EQ(network.plan().ranks[0].messages.size(), 3U);
  network.expectDelivery(network.plan());
}

TEST(TransferPlanner, RandomNetworksDeliverUnderEveryOption) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    auto below = [&](size_t limit) {
      return static_cast<int64_t>(random() % limit);
    };
    auto layout = [&] {
      return std::array{dense(), blocks(), columns()}[below(3)];
    };
    Network network(6);
    std::vector<Network::Value> values{network.source(0, f32, {5, 6}, {})};
    std::vector<std::function<void()>> receives;
    for (int64_t tag = 0; tag < 40;) {
      values.push_back(network.source(below(6), f32, {5, 6}, layout()));
      Network::Value sent = values[below(values.size())];
      std::optional<Layout> staging =
          below(2) ? layout() : std::optional<Layout>();
      for (int64_t peers = below(7); peers > 0; --peers, ++tag) {
        int64_t peer = below(6);
        network.send(sent, peer, tag, staging);
        receives.emplace_back([&, peer, sent, tag] {
          values.push_back(network.receive(peer, sent, tag, layout()));
        });
      }
      std::ranges::shuffle(receives, random);
      for (size_t later = tag < 40 ? below(6) : 0; receives.size() > later;
           receives.pop_back())
        receives.back()();
    }
    network.expectDelivery(network.plan(
        {.coalesceBytes = 300 * below(3), .relayFanout = seed % 3}));
  }
}

TEST(TransferPlanner, RanksPlannedApartRunTogether) {
  Network network(2);
  auto array = network.source(0, f32, {8, 8}, blocks());
  network.send(array, 1, "b");
  network.move(network.source(0, f32, {8, 8}, {}), 1, "a");
  network.move(network.receive(1, array, "b", blocks()), 1, "self");
  WrittenPlan first(network.planApart(0)), second(network.planApart(1));
  std::array folders{second.path(), first.path()};
  runtime::Job job(folders);
  network.setInputs(job.ranks(), 1);
  job.step();
  EXPECT_TRUE(network.delivered(job.ranks(), 1));
  EXPECT_TRUE(
      failsWith("holds rank 1", [&] { runtime::Job lone(first.path()); }));

  network.send(array, 1, "tiled", blocks());
  EXPECT_TRUE(failsWith("invalid_layout", [&] { network.planApart(0); }));
}

TEST(TransferPlanner, RefusesEndsThatDoNotMatch) {
  auto refuses = [](std::string_view words, auto add) {
    Network network(2);
    auto array = network.source(0, f32, {3}, dense());
    network.move(array, 1, "u");
    add(network, array);
    return failsWith(words, [&] { network.plan(); });
  };
  using Value = Network::Value;
  EXPECT_TRUE(
      refuses("has no receive", [](Network &n, Value v) { n.send(v, 1, 0); }));
  EXPECT_TRUE(
      refuses("has no send", [](Network &n, Value v) { n.receive(1, v, 0); }));
  EXPECT_TRUE(
      refuses("second send", [](Network &n, Value v) { n.send(v, 1, "u"); }));
  EXPECT_TRUE(
      refuses("no rank 2", [](Network &n, Value v) { n.send(v, 2, 0); }));
  EXPECT_TRUE(
      refuses("the receive: transfer_mismatch: it receives float32[4], and the "
              "send sends",
              [](Network &n, Value) { n.traffic[1].buffers[0].shape = {4}; }));
}

} // namespace
} // namespace dagplan::test
