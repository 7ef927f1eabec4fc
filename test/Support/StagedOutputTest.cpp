// Checks that staged outputs replace only what they may, and leave nothing
// behind.

#include "Fixtures.h"

#include "dagplan/Support/Files.h"

namespace fs = std::filesystem;

namespace dagplan::test {
namespace {

int64_t entryCount(const fs::path &folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

void writeNewPlan(const StagedFolder &staged) {
  writeFile(staged.path() / "new.so", "code");
  format::Plan plan{
      .target = "cpu", .kernels = {{"new.so", "f"}}, .ranks = {{}}};
  format::writePlan(plan, staged.path());
}

TEST(StagedFile, ReplacesOnlyWhenPublished) {
  TemporaryFolder folder;
  fs::path target = folder.path() / "file";
  writeFile(target, "old");
  {
    StagedFile abandoned(target);
    writeFile(abandoned.path(), "partial");
  }
  EXPECT_EQ(readFile(target), "old");
  {
    StagedFile staged(target);
    writeFile(staged.path(), "new");
    staged.publish();
  }
  EXPECT_EQ(readFile(target), "new");
  EXPECT_EQ(entryCount(folder.path()), 1);
}

TEST(StagedFile, CreatesParentsOnlyWhenPublished) {
  TemporaryFolder folder;
  StagedFile staged(folder.path() / "a/b/file");
  writeFile(staged.path(), "new");
  EXPECT_FALSE(exists(folder.path() / "a"));
  staged.publish();
  EXPECT_EQ(readFile(folder.path() / "a/b/file"), "new");
}

TEST(StagedFile, WritesThroughALinkAndRefusesAFolder) {
  TemporaryFolder folder;
  writeFile(folder.path() / "real", "old");
  fs::create_symlink("real", folder.path() / "link");
  StagedFile staged(folder.path() / "link");
  writeFile(staged.path(), "new");
  staged.publish();
  EXPECT_EQ(readFile(folder.path() / "real"), "new");
  EXPECT_TRUE(failsWith("not a regular file",
                        [&] { StagedFile refused(folder.path()); }));
}

TEST(StagedPlan, ReplacesAPlanAndKeepsTheUsersFiles) {
  WrittenPlan old(planOf({triplingRank(1), triplingRank(1)}));
  fs::create_directory(old.path() / "results");
  writeFile(old.path() / "results/rank0.npz", "mine");
  writeFile(old.path() / "other.so", "mine");
  StagedFolder staged = format::stagePlanFolder(old.path() / "");
  writeNewPlan(staged);
  staged.publish();
  EXPECT_EQ(format::loadPlan(old.path()).kernels.size(), 1U);
  EXPECT_EQ(readFile(old.path() / "results/rank0.npz"), "mine");
  EXPECT_EQ(readFile(old.path() / "other.so"), "mine");
  EXPECT_EQ(entryCount(old.path()), 4);
}

TEST(StagedPlan, RefusesToOverwriteAUsersFile) {
  WrittenPlan old(planOf({triplingRank(1)}));
  writeFile(old.path() / "new.so", "mine");
  StagedFolder staged = format::stagePlanFolder(old.path());
  writeNewPlan(staged);
  EXPECT_TRUE(failsWith("would be overwritten", [&] { staged.publish(); }));
  EXPECT_EQ(format::loadPlan(old.path()).kernels.size(), 3U);
}

TEST(StagedPlan, RefusesAFolderThatIsNoPlan) {
  TemporaryFolder folder;
  writeFile(folder.path() / "plan.json", R"({"holiday": "July"})");
  EXPECT_TRUE(failsWith("neither empty nor a plan",
                        [&] { format::stagePlanFolder(folder.path()); }));
}

} // namespace
} // namespace dagplan::test
