// Loads plans from disk, and returns only what it has verified. Each fault is
// an Error that names the file.

#pragma once

#include "dagplan/Format/PlanFolder.h"

namespace dagplan::format {

/// Checks that the rank maps in `folder`, if any, agree with its loaded `plan`.
/// A run does not read them.
void checkFacts(const Plan &plan, const std::filesystem::path &folder);

/// Loads a plan rank by rank. All that it returns is verified, and the files
/// that it names have the hashes that they had when the plan was written.
class PlanFolder {
public:
  explicit PlanFolder(std::filesystem::path folder);

  const std::filesystem::path &path() const { return folder; }
  /// Returns the plan without its ranks.
  const Plan &header() const { return plan; }
  /// Returns the number of ranks in the whole job.
  int64_t worldSize() const { return count; }
  bool isApart() const { return plan.apartWorldSize > 0; }
  bool holds(int64_t rank) const {
    return inlineRank ? rank == inlineRank->rank : rank >= 0 && rank < count;
  }

  /// Returns the rank of a plan that has only one, which plan.json then holds.
  const std::optional<RankPlan> &onlyRank() const { return inlineRank; }
  /// Reads nothing of the other ranks.
  RankPlan loadRank(int64_t rank) const;

private:
  std::filesystem::path folder;
  Plan plan;
  int64_t count = 0;
  /// This hash of plan.json seeds the ranks' checksums, which ties them to it.
  uint64_t seed = 0;
  /// This hash of plan.json leaves out the checkpoint layout.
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
  /// Verifies the ranks alone and together.
  std::vector<RankPlan> loadAllRanks() const;

private:
  std::vector<PlanFolder> folders;
};

/// Loads the ranks that the folder holds. They are verified alone and, if they
/// are the whole job, together.
Plan loadPlan(const std::filesystem::path &folder);

} // namespace dagplan::format
