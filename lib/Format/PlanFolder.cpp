// Writes the documents of a plan, and tells a plan's files from the user's.

#include "dagplan/Format/PlanFolder.h"

#include "dagplan/Format/PlanDocuments.h"
#include "dagplan/Format/PlanFacts.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"

#include <fstream>

namespace fs = std::filesystem;

namespace dagplan::format {

constexpr std::string_view rankSuffix = ".plan.json";
constexpr std::string_view graphSuffix = ".graph.mlirbc";

std::string rankFile(int64_t rank) { return concat("rank", rank, rankSuffix); }
std::string graphFile(int64_t rank) {
  return concat("rank", rank, graphSuffix);
}

std::vector<FileHash> hashFiles(const Plan &plan, const fs::path &folder,
                                std::span<const Kernel> kernels,
                                std::span<const RankPlan> ranks) {
  std::set<std::string> names;
  for (const Kernel &kernel : kernels) {
    names.insert(kernel.library);
    if (kernel.device)
      names.insert(kernel.device->cubin);
  }
  for (const RankPlan &rank : ranks)
    names.insert(rank.constantsFile);
  names.erase("");
  std::vector<FileHash> files;
  for (const std::string &name : names)
    if (plan.target != "none" || fs::exists(folder / name))
      files.push_back({name, toHex(hashFile(folder / name))});
  return files;
}

std::set<std::string> listPlanFiles(const fs::path &folder) {
  if (!isPlanFolder(folder))
    fail(folder.string(),
         ": it is neither empty nor a plan, so it is not replaced");
  std::set<std::string> names;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder)) {
    std::string name = entry.path().filename();
    size_t digitsEnd = name.find_first_not_of("0123456789", 4);
    bool hasRank =
        name.starts_with("rank") && digitsEnd > 4 && digitsEnd < name.size();
    bool isRank = hasRank && name.substr(digitsEnd) == rankSuffix;
    if (hasRank && name.substr(digitsEnd) == graphSuffix)
      names.insert(name);
    if (name != planFile && name != factsFile && name != notesFile && !isRank)
      continue;
    names.insert(name);
    for (std::string &listed : listedFiles(readFile(entry.path())))
      names.insert(std::move(listed));
  }
  return names;
}

bool isPlanFolder(const fs::path &path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path / planFile, ignored))
    return false;
  std::string text;
  std::getline(std::ifstream(path / planFile), text, '\0');
  return text.find(concat("\"", formatName, "\"")) != std::string::npos;
}

StagedFolder stagePlanFolder(const fs::path &target) {
  return {target, listPlanFiles};
}

void writePlan(const Plan &plan, const fs::path &folder) {
  bool withRanks = plan.ranks.size() == 1;
  std::span<const RankPlan> ranks = plan.ranks;
  std::string text = printPlanDocument(
      plan,
      hashFiles(plan, folder, plan.kernels, ranks.first(withRanks ? 1 : 0)),
      withRanks);
  writeFile(folder / planFile, text);
  if (withRanks)
    return;
  writeFile(folder / factsFile, toJson(factsOf(plan)) + "\n");
  auto seed = static_cast<uint64_t>(hashBytes(text));
  for (const RankPlan &rank : ranks)
    writeFile(
        folder / rankFile(rank.rank),
        printRankDocument(rank, hashFiles(plan, folder, {}, {&rank, 1}), seed));
}

} // namespace dagplan::format
