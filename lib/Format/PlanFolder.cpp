#include "dagplan/Format/PlanFolder.h"

#include "CheckpointParts.h"
#include "Documents.h"
#include "dagplan/Format/Notes.h"
#include "dagplan/Format/PlanFacts.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Verify/Verify.h"

#include <algorithm>
#include <fstream>
#include <utility>

namespace fs = std::filesystem;

namespace dagplan::format {
namespace {

constexpr std::string_view planFile = "plan.json";
constexpr std::string_view rankSuffix = ".plan.json";
/// It can grow with the job, so it is no part of plan.json, which every process
/// reads.
constexpr std::string_view factsFile = "ranks.plan.json";

std::string rankFile(int64_t rank) { return concat("rank", rank, rankSuffix); }

/// Of the files that a document vouches for, in sorted order.
std::set<std::string> namedFiles(std::span<const Kernel> kernels,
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
  return names;
}

std::vector<FileHash> hashFiles(const Plan &plan, const fs::path &folder,
                                const std::set<std::string> &names) {
  std::vector<FileHash> files;
  for (const std::string &name : names)
    if (plan.target != "none" || fs::exists(folder / name))
      files.push_back({name, toHex(hashFile(folder / name))});
  return files;
}

void checkFiles(const Plan &plan, const fs::path &folder,
                const std::set<std::string> &names,
                std::span<const FileHash> recorded) {
  for (const FileHash &found : hashFiles(plan, folder, names)) {
    auto expected = std::ranges::find(recorded, found.name, &FileHash::name);
    if (expected == recorded.end())
      fail("it has no hash of ", found.name);
    if (expected->xxh3 != found.xxh3)
      fail(found.name, " is damaged: its hash is ", found.xxh3, ", expected ",
           expected->xxh3);
  }
}

void checkConstantsFit(const Plan &plan, const fs::path &folder,
                       const RankPlan &rank) {
  if (plan.target == "none")
    return;
  int64_t size = 0;
  if (!rank.constantsFile.empty())
    size = static_cast<int64_t>(fs::file_size(folder / rank.constantsFile));
  for (BufferId id = 0; id < std::ssize(rank.buffers); ++id) {
    const Buffer &buffer = rank.buffers[id];
    if (buffer.space == Space::Constant && byteSize(buffer) > 0 &&
        buffer.offset + byteSize(buffer) > size)
      fail(describeBuffer(rank, id), " at offset ", buffer.offset,
           " lies outside the ", size, " bytes of constants");
  }
}

/// This comes last, so that a fault that has a name is reported by it. It
/// covers what no verifier can judge, such as a kernel's parameters.
void checkChecksum(const Plan &plan, std::string_view text, uint64_t seed) {
  if (!hasValidChecksum(text, seed))
    fail(plan.checkpoint ? ""
                         : "layout_mismatch: it has no checkpoint layout, and ",
         "its checksum is wrong: it was edited or damaged, or belongs to "
         "another plan");
}

void setPlanHash(RankPlan &rank, std::string_view text, uint64_t seed) {
  if (rank.checkpoint)
    rank.checkpoint->planHash = toHex(hashBytes(beforeCheckpoints(text), seed));
}

/// Runs `load` on the text of `file`, and names the file in its errors.
auto loadDocument(const fs::path &file, auto load) {
  std::string text = readFile(file);
  try {
    return load(text);
  } catch (const Error &error) {
    fail(file.string(), ": ", error.what());
  }
}

} // namespace

std::set<std::string> listPlanFiles(const fs::path &folder) {
  if (!isPlanFolder(folder))
    fail(folder.string(),
         ": it is neither empty nor a plan, so it is not replaced");
  std::set<std::string> names;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder)) {
    std::string name = entry.path().filename();
    size_t digitsEnd = name.find_first_not_of("0123456789", 4);
    bool isRank = name.starts_with("rank") && digitsEnd > 4 &&
                  digitsEnd < name.size() &&
                  name.substr(digitsEnd) == rankSuffix;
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
  std::set<std::string> names =
      namedFiles(plan.kernels, ranks.first(withRanks ? 1 : 0));
  std::string text =
      printPlanDocument(plan, hashFiles(plan, folder, names), withRanks);
  writeFile(folder / planFile, text);
  if (withRanks)
    return;
  writeFile(folder / factsFile, toJson(factsOf(plan)) + "\n");
  auto seed = static_cast<uint64_t>(hashBytes(text));
  for (const RankPlan &rank : ranks) {
    names = namedFiles({}, {&rank, 1});
    writeFile(folder / rankFile(rank.rank),
              printRankDocument(rank, hashFiles(plan, folder, names), seed));
  }
}

void checkFacts(const Plan &plan, const fs::path &folder) {
  fs::path file = folder / factsFile;
  if (plan.ranks.size() == 1 || !fs::exists(file))
    return;
  std::string text = readFile(file);
  RankFacts facts = factsOf(plan);
  if (text == toJson(facts) + "\n")
    return;
  facts.requireSame(JsonField::parse(text, file.string()));
  fail(file.string(), ": it was edited or damaged");
}

PlanFolder::PlanFolder(fs::path path) : folder(std::move(path)) {
  loadDocument(folder / planFile, [&](const std::string &text) {
    PlanDocument document = parsePlanDocument(text);
    plan = std::move(document.plan);
    count = document.worldSize;
    seed = static_cast<uint64_t>(hashBytes(text));
    headerHash = static_cast<uint64_t>(hashBytes(beforeCheckpoints(text)));
    if (count < 1 || ((count == 1 || isApart()) && plan.ranks.size() != 1))
      fail("its world_size of ", count, " does not match its ranks");
    verifyHeader(plan);
    for (const RankPlan &rank : plan.ranks)
      verifyRank(plan, rank);
    if (!plan.ranks.empty())
      verifyJobCheckpoint(plan, plan.ranks);
    checkFiles(plan, folder, namedFiles(plan.kernels, plan.ranks),
               document.files);
    for (RankPlan &rank : std::exchange(plan.ranks, {})) {
      checkConstantsFit(plan, folder, rank);
      setPlanHash(rank, text, 0);
      inlineRank = std::move(rank);
    }
    checkChecksum(plan, text, 0);
  });
}

RankPlan PlanFolder::loadRank(int64_t rank) const {
  if (inlineRank && inlineRank->rank == rank)
    return *inlineRank;
  return loadDocument(folder / rankFile(rank), [&](const std::string &text) {
    RankDocument document = parseRankDocument(text);
    if (document.rank.rank != rank)
      fail("it holds rank ", document.rank.rank, ", expected ", rank);
    verifyRank(plan, document.rank);
    checkFiles(plan, folder, namedFiles({}, {&document.rank, 1}),
               document.files);
    checkConstantsFit(plan, folder, document.rank);
    checkChecksum(plan, text, seed);
    setPlanHash(document.rank, text, headerHash);
    return std::move(document.rank);
  });
}

} // namespace dagplan::format
