// Reads one plan's folder, and checks its documents, its hashes and its files.

#include "dagplan/Verify/LoadPlan.h"

#include "dagplan/Format/PlanDocuments.h"
#include "dagplan/Format/PlanFacts.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Verify/Verify.h"

#include <utility>

namespace fs = std::filesystem;

namespace dagplan::format {
namespace {

void checkFiles(std::span<const FileHash> files,
                std::span<const FileHash> recorded) {
  for (const FileHash &found : files) {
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

/// Callers check this last, so that a fault with a more exact message is
/// reported by that. It covers what no verifier can judge, such as parameters.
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
  return withErrorContext([&] { return file.string(); },
                          [&] { return load(text); });
}

} // namespace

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
    checkFiles(hashFiles(plan, folder, plan.kernels, plan.ranks),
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
    checkFiles(hashFiles(plan, folder, {}, {&document.rank, 1}),
               document.files);
    checkConstantsFit(plan, folder, document.rank);
    checkChecksum(plan, text, seed);
    setPlanHash(document.rank, text, headerHash);
    return std::move(document.rank);
  });
}

} // namespace dagplan::format
