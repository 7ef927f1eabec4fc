// Loads all ranks of a job, from one folder or from one for each rank, and
// verifies them together.

#include "dagplan/Verify/LoadPlan.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Verify/Levelling.h"
#include "dagplan/Verify/Verify.h"

namespace dagplan::format {
namespace {

std::vector<RankPlan> loadRanks(const PlanFolder &first, auto loadRank) {
  std::vector<RankPlan> ranks;
  // The size is not trusted until each rank has been found.
  while (std::ssize(ranks) < first.worldSize())
    ranks.push_back(loadRank(std::ssize(ranks)));
  verifyTogether(ranks, first.isApart());
  if (!first.onlyRank())
    verifyJobCheckpoint(first.header(), ranks);
  return ranks;
}

} // namespace

JobFolders::JobFolders(std::span<const std::filesystem::path> paths)
    : folders(paths.begin(), paths.end()) {
  if (folders.empty())
    fail("no plan was given");
  for (const PlanFolder &folder : folders) {
    if (folders.size() > 1 && !folder.isApart())
      fail(folder.path().string(),
           ": it holds a whole job, so it cannot be joined with other plans");
    if (folder.worldSize() != worldSize())
      fail(folder.path().string(), ": it is for a job of ", folder.worldSize(),
           " ranks, and ", paths.front().string(), " for one of ", worldSize());
  }
}

const PlanFolder &JobFolders::folderOf(int64_t rank) const {
  const PlanFolder *found = nullptr;
  for (const PlanFolder &folder : folders) {
    if (!folder.holds(rank))
      continue;
    if (found)
      fail(found->path().string(), " and ", folder.path().string(),
           " both hold rank ", rank);
    found = &folder;
  }
  if (!found)
    fail("none of the given plans holds rank ", rank, " of ", worldSize());
  return *found;
}

std::vector<RankPlan> JobFolders::loadAllRanks() const {
  // Check the summaries first, because their errors name the graphs' nodes.
  std::vector<MessageSummary> summaries;
  while (isApart() && std::ssize(summaries) < worldSize())
    summaries.push_back(folderOf(std::ssize(summaries)).header().summary);
  levelMessages(summaries);
  return loadRanks(folders.front(),
                   [&](int64_t rank) { return folderOf(rank).loadRank(rank); });
}

Plan loadPlan(const std::filesystem::path &path) {
  PlanFolder folder(path);
  Plan plan = folder.header();
  const std::optional<RankPlan> &only = folder.onlyRank();
  if (only && folder.isApart())
    plan.ranks = {*only};
  else
    plan.ranks =
        loadRanks(folder, [&](int64_t rank) { return folder.loadRank(rank); });
  return plan;
}

} // namespace dagplan::format
