#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Support/StagedOutput.h"

/// A plan on disk. Each fault is an Error that names the file.
namespace dagplan::format {

/// Whether `path` is a folder with a plan.json that says that it is a plan,
/// sound or not.
bool isPlanFolder(const std::filesystem::path &path);

/// The names of the entries that belong to the plan in `folder`.
std::set<std::string> listPlanFiles(const std::filesystem::path &folder);

/// A place to build a plan, which replaces an older plan or an empty folder at
/// `target` and refuses anything else.
StagedFolder stagePlanFolder(const std::filesystem::path &target);

/// The kernel libraries and constants must be in `folder` already. Does not
/// verify the plan. Equal plans give equal bytes.
void writePlan(const Plan &plan, const std::filesystem::path &folder);

/// That the rank maps in `folder`, if any, say what its loaded `plan` does. A
/// run does not read them.
void checkFacts(const Plan &plan, const std::filesystem::path &folder);

/// Loads a plan rank by rank. All that it returns is verified, and the files
/// that it names have the hashes that they had when the plan was written.
class PlanFolder {
public:
  explicit PlanFolder(std::filesystem::path folder);

  const std::filesystem::path &path() const { return folder; }
  /// The plan without its ranks.
  const Plan &header() const { return plan; }
  /// The ranks of the whole job.
  int64_t worldSize() const { return count; }
  bool isApart() const { return plan.apartWorldSize > 0; }
  bool holds(int64_t rank) const {
    return inlineRank ? rank == inlineRank->rank : rank >= 0 && rank < count;
  }

  /// Of a plan that has one rank, which plan.json then holds.
  const std::optional<RankPlan> &onlyRank() const { return inlineRank; }
  /// Reads nothing of the other ranks.
  RankPlan loadRank(int64_t rank) const;

private:
  std::filesystem::path folder;
  Plan plan;
  int64_t count = 0;
  /// Seeds the checksums of the ranks' files, which ties them to plan.json.
  uint64_t seed = 0;
  /// The same without the checkpoint layout.
  uint64_t headerHash = 0;
  std::optional<RankPlan> inlineRank;
};

/// The plans of one job: a plan of all its ranks, or plans of one rank each.
class JobFolders {
public:
  explicit JobFolders(std::span<const std::filesystem::path> paths);

  int64_t worldSize() const { return folders.front().worldSize(); }
  bool isApart() const { return folders.front().isApart(); }
  /// Throws an Error unless exactly one of the folders holds `rank`.
  const PlanFolder &folderOf(int64_t rank) const;
  /// Verified alone and together.
  std::vector<RankPlan> loadAllRanks() const;

private:
  std::vector<PlanFolder> folders;
};

/// The ranks that the folder holds, verified alone and, if they are the whole
/// job, together.
Plan loadPlan(const std::filesystem::path &folder);

} // namespace dagplan::format
