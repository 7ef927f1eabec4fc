#pragma once

#include "dagplan/Format/Plan.h"

/// The JSON files of a plan.
namespace dagplan::format {

constexpr std::string_view formatName = "dagplan.plan";

struct FileHash {
  std::string name, xxh3;
};

/// plan.json. Its `plan.ranks` are empty if they have files of their own.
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
/// Checkpoint layouts come last, so this is all that decides the results.
std::string_view beforeCheckpoints(std::string_view text);

/// These refuse missing and unknown fields, and values of the wrong type.
PlanDocument parsePlanDocument(std::string_view text);
RankDocument parseRankDocument(std::string_view text);

/// The files that a document of any version lists, as far as it can be read.
std::vector<std::string> listedFiles(std::string_view text);

} // namespace dagplan::format
