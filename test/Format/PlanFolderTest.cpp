// Writes plans and loads them again, both intact and after damage.

#include "Fixtures.h"

#include "dagplan/Support/Files.h"

using namespace dagplan::format;

namespace dagplan::test {
namespace {

TEST(PlanFolder, LoadsWhatItWrote) {
  RankPlan rank = triplingRank(3);
  rank.buffers[U].node = "a \"quoted\"\n\u00e9";
  std::get<Group>(rank.actions[0]).launches[0].parameters = {UINT64_MAX};
  WrittenPlan first(planOf({rank}));
  Plan loaded = loadPlan(first.path());
  EXPECT_EQ(loaded.ranks[0].buffers[U].node, rank.buffers[U].node);
  EXPECT_EQ(
      std::get<Group>(loaded.ranks[0].actions[0]).launches[0].parameters[0],
      UINT64_MAX);
  WrittenPlan second(loaded);
  EXPECT_EQ(readFile(first.path() / "plan.json"),
            readFile(second.path() / "plan.json"));
}

TEST(PlanFolder, ARankNeedsNoOtherRanksFile) {
  WrittenPlan plan(planOf({triplingRank(1), triplingRank(2)}));
  remove(plan.path() / "rank0.plan.json");
  EXPECT_EQ(PlanFolder(plan.path()).loadRank(1).arenaBytes, 128);
  EXPECT_TRUE(failsWith("rank0.plan.json", [&] { loadPlan(plan.path()); }));
}

TEST(PlanFolder, RefusesARankOfAnotherPlan) {
  Plan plan = planOf({triplingRank(1), triplingRank(1)});
  WrittenPlan first(plan);
  plan.cpu = "another";
  WrittenPlan second(plan);
  rename(second.path() / "rank1.plan.json", first.path() / "rank1.plan.json");
  EXPECT_TRUE(failsWith("another plan", [&] { loadPlan(first.path()); }));
}

TEST(PlanFolder, RefusesEdits) {
  struct Edit {
    const char *from, *to, *error;
  };
  for (Edit edit : std::initializer_list<Edit>{
           {R"("version": 1)", R"("version": 2)", "unknown_version"},
           {R"("kernel_abi": 1)", R"("kernel_abi": 0)", "its kernel_abi is 0"},
           {R"("tiles": 2, )", "", "actions[0]: the field 'tiles' is missing"},
           {R"("tiles": 2)", R"("tiles": 2, "x": 1)", "unknown field 'x'"},
           {R"("tiles": 2)", R"("tiles": 2.5)", "expected an integer"},
           {R"("do": "copy")", R"("do": "move")", "unknown action 'move'"},
           {R"("arena")", R"("heap")", "expected a memory space"},
           {R"("offset": 64)", R"("offset": 65)", "not aligned"},
           {R"("tiles": 2)", R"("tiles": 200)", "checksum is wrong"},
           {"]}", "", "it is damaged"}}) {
    WrittenPlan plan(planOf({triplingRank(2)}));
    plan.edit("plan.json", edit.from, edit.to);
    EXPECT_TRUE(failsWith(edit.error, [&] { loadPlan(plan.path()); }));
  }
}

TEST(PlanFolder, RefusesDamagedFiles) {
  RankPlan rank = triplingRank(1);
  rank.constantsFile = "constants.bin";
  rank.buffers.push_back({Space::Constant, DType::Int8, {3}});
  WrittenPlan plan(planOf({rank}), "ELF");
  for (std::string file : {"constants.bin", "kernels.so"}) {
    plan.edit(file, "ELF", "ELG");
    EXPECT_TRUE(
        failsWith(file + " is damaged", [&] { loadPlan(plan.path()); }));
    plan.edit(file, "ELG", "ELF");
  }
  WrittenPlan tooShort(planOf({rank}), "EL");
  EXPECT_TRUE(failsWith("outside the 2 bytes of constants",
                        [&] { loadPlan(tooShort.path()); }));
}

} // namespace
} // namespace dagplan::test
