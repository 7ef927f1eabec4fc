// The JSON documents of a plan: plan.json, and one for each of several ranks.
// Each lists the hashes of the files that it names.

#pragma once

#include "dagplan/Format/Plan.h"

#include <filesystem>

namespace dagplan::format {

constexpr std::string_view formatName = "dagplan.plan";

struct FileHash {
  std::string name, xxh3;
};

/// Hashes the files in `folder` that `kernels` and `ranks` name, in order of
/// name. A plan without code may lack them.
std::vector<FileHash> hashFiles(const Plan &plan,
                                const std::filesystem::path &folder,
                                std::span<const Kernel> kernels,
                                std::span<const RankPlan> ranks);

/// The contents of plan.json. `plan.ranks` is empty if ranks have their own
/// files.
struct PlanDocument {
  Plan plan;
  int64_t worldSize = 0;
  std::vector<FileHash> files;
};

struct RankDocument {
  RankPlan rank;
  std::vector<FileHash> files;
};

/// A printed document ends in a checksum of the text before it.
std::string printPlanDocument(const Plan &plan,
                              const std::vector<FileHash> &files,
                              bool withRanks);
std::string printRankDocument(const RankPlan &rank,
                              const std::vector<FileHash> &files,
                              uint64_t seed);
bool hasValidChecksum(std::string_view text, uint64_t seed);
/// Returns the text before the checkpoint layouts, which come last. It is all
/// that decides the results of a run.
std::string_view beforeCheckpoints(std::string_view text);

/// These refuse missing and unknown fields, and values of the wrong type.
PlanDocument parsePlanDocument(std::string_view text);
RankDocument parseRankDocument(std::string_view text);

/// Returns the files that a document of any version lists, even if damaged.
std::vector<std::string> listedFiles(std::string_view text);

} // namespace dagplan::format
