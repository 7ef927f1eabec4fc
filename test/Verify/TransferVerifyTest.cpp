// Breaks the transfers of a sound job in one way each, and expects the error.

#include "Network.h"

#include "dagplan/Verify/CrossRank.h"

using namespace dagplan::format;

namespace dagplan::test {
namespace {

/// Rank 0 sends one array twice in one message: converted, and then as staged.
/// Its actions are a copy into the arena, the start and the wait.
class VerifyTransfers : public testing::Test {
protected:
  VerifyTransfers() {
    auto array = network.source(0, DType::Float32, {8, 8}, Layout::dense());
    network.move(array, 1, "a", {}, Layout{{4, 4}});
    network.move(array, 1, "b", {}, Layout{{4, 4}});
    plan = network.plan();
  }

  testing::AssertionResult refused(std::string_view words) {
    WrittenPlan written(plan);
    return failsWith(words, [&] { loadPlan(written.path()); });
  }
  RankPlan &sender() { return plan.ranks[0]; }

  Network network{2};
  Plan plan;
};

TEST_F(VerifyTransfers, RecordsSurviveJson) {
  WrittenPlan written(plan);
  EXPECT_EQ(loadPlan(written.path()).ranks[1].transfers, sender().transfers);
}

TEST_F(VerifyTransfers, NoFieldHasADefault) {
  static_assert(!std::is_default_constructible_v<Staging>);
  for (auto [from, to] :
       {std::pair{
            R"("staging": {"layout": {"tile": [4, 4]}, "fill": "copy"}, )", ""},
        {R"("layout": {"tile": [4, 4]}, )", ""},
        {R"(, "fill": "copy")", ""},
        {R"("fill": "copy")", R"("fill": "copy", "skip": true)"},
        {R"({"tile": [4, 4]})", R"("blocked")"},
        {R"("transfer": 1)", R"("transfer": 5)"}}) {
    WrittenPlan written(plan);
    written.edit("rank0.plan.json", from, to);
    EXPECT_TRUE(failsWith("invalid_record", [&] { loadPlan(written.path()); }));
  }
}

TEST_F(VerifyTransfers, NothingStagedIt) {
  sender().transfers[0].staging.fill = Fill::Staged;
  EXPECT_TRUE(refused("not_staged: transfer 0"));
}

TEST_F(VerifyTransfers, StagedInAnotherLayout) {
  sender().transfers[1].staging.layout = Layout::dense();
  EXPECT_TRUE(refused("not_staged: transfer 1"));
}

TEST_F(VerifyTransfers, OverwrittenSinceItWasStaged) {
  plan = network.plan({.coalesceBytes = 0});
  std::vector<Action> &actions = sender().actions;
  actions.insert(actions.begin() + 2, Action(actions[0]));
  EXPECT_TRUE(refused("not_staged: transfer 1"));
}

TEST_F(VerifyTransfers, WrittenInFlight) {
  sender().buffers[0] = {Space::Input, DType::UInt8, {256}};
  sender().buffers[1].space = Space::Input;
  sender().inputs.push_back({"u", 1});
  sender().actions = {Start{0}, Copy{0, 2}, Wait{0}};
  EXPECT_TRUE(refused("is written while its message is in flight"));
}

TEST_F(VerifyTransfers, StagingBytesAreNotReusedInFlight) {
  Buffer intruder = sender().buffers[1];
  intruder.offset = sender().buffers[2].offset;
  sender().buffers.push_back(intruder);
  sender().actions.insert(sender().actions.end() - 1, Copy{0, 3});
  EXPECT_TRUE(refused("overlaps the live buffer 2"));
}

TEST_F(VerifyTransfers, Bounds) {
  sender().messages[0].bytes = 511;
  EXPECT_TRUE(refused("transfer_bounds: message 0 has 511 bytes"));
  sender().transfers[1].offset = 192;
  EXPECT_TRUE(refused("is at offset 192"));
  sender().transfers[1].bytes = 255;
  EXPECT_TRUE(refused("has 255 bytes, and its layout has 256"));
}

TEST_F(VerifyTransfers, AMessageIsStartedAndAwaited) {
  sender().actions.pop_back();
  EXPECT_TRUE(refused("started once and then waited for once"));
}

TEST_F(VerifyTransfers, AnEndWithoutItsPeer) {
  plan.ranks[1] = {1};
  EXPECT_TRUE(refused(
      R"(unmatched_transfer: the transfer from rank 0 to rank 1, tag "a")"));
}

TEST_F(VerifyTransfers, ACycleIsPrinted) {
  Network crossed(3);
  std::vector<Network::Value> arrays;
  for (int64_t rank : {0, 1, 2})
    arrays.push_back(crossed.source(rank, DType::Int8, {}, {}));
  crossed.receive(0, arrays[1], "bystander");
  crossed.receive(1, arrays[2], "x");
  crossed.receive(2, arrays[1], "y");
  crossed.send(arrays[1], 2, "y");
  crossed.send(arrays[1], 0, "bystander");
  crossed.send(arrays[2], 1, "x");
  plan = crossed.plan();
  EXPECT_TRUE(refused("transfer_cycle: the ranks would deadlock:\n"
                      "  rank 1 waits for rank 2 to send tag \"x\"\n"
                      "  rank 2 waits for rank 1 to send tag \"y\""));
}

TEST_F(VerifyTransfers, EveryFieldIsInTheFingerprint) {
  using Change = void (*)(Transfer &, Message &);
  struct Case {
    Change change;
    bool knownApart = true;
  };
  EXPECT_TRUE(fingerprint(encodeEnds(plan.ranks[0], false)) +
                  fingerprint(encodeEnds(plan.ranks[1], false)) ==
              0);
  for (Case each : std::initializer_list<Case>{
           {[](Transfer &t, Message &) { t.src = 5; }},
           {[](Transfer &t, Message &) { t.dst = 5; }},
           {[](Transfer &t, Message &) { t.tag = 5; }},
           {[](Transfer &t, Message &) { t.shape = {4, 16}; }},
           {[](Transfer &t, Message &) { t.dtype = DType::Int32; }},
           {[](Transfer &t, Message &) { t.staging.layout = {{4, 1}}; }},
           {[](Transfer &t, Message &) { t.offset = 5; }},
           {[](Transfer &t, Message &) { t.bytes = 5; }},
           {[](Transfer &, Message &m) { m.channel = 5; }},
           {[](Transfer &, Message &m) { m.bytes = 5; }},
           {[](Transfer &t, Message &) { t.staging.fill = Fill::Copy; }, false},
           {[](Transfer &t, Message &) { t.message = 5; }, false},
           {[](Transfer &t, Message &m) { t.id = m.parts[1].transfer = 5; },
            false}}) {
    RankPlan changed = sender();
    each.change(changed.transfers[1], changed.messages[0]);
    for (bool apart : {false, true})
      EXPECT_EQ(fingerprint(encodeEnds(changed, apart)) !=
                    fingerprint(encodeEnds(sender(), apart)),
                !apart || each.knownApart);
  }
}

} // namespace
} // namespace dagplan::test
