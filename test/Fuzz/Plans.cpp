// Fuzzes loading and running. The input is the JSON files of a plan, and
// perhaps a profile.json. Checksums would stop every mutation, so whatever
// verifies is written anew, with kernels that do nothing, and then shown and
// run.

#include "Fuzz.h"
#include "Zeros.h"

#include "dagplan/Explain/Views.h"
#include "dagplan/Format/Listing.h"
#include "dagplan/Format/PlanDocuments.h"
#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Verify/LoadPlan.h"
#include "dagplan/Verify/Verify.h"

#include <algorithm>
#include <sstream>

namespace fs = std::filesystem;
using namespace dagplan::format;

namespace dagplan::fuzz {
namespace {

constexpr int64_t maxBytes = 1 << 16, maxRunTiles = 1 << 10, steps = 2;

Plan parseUnchecked(const fs::path &folder) {
  PlanDocument document = parsePlanDocument(readFile(folder / "plan.json"));
  Plan plan = std::move(document.plan);
  while (plan.apartWorldSize == 0 &&
         std::ssize(plan.ranks) < document.worldSize) {
    fs::path file = folder / concat("rank", plan.ranks.size(), ".plan.json");
    plan.ranks.push_back(parseRankDocument(readFile(file)).rank);
  }
  return plan;
}

/// The fingerprints of a checkpoint layout act as checksums too.
void dropCheckpointLayout(Plan &plan) {
  plan.checkpoint.reset();
  for (RankPlan &rank : plan.ranks)
    rank.checkpoint.reset();
}

fs::path writeAnew(Plan &plan, const fs::path &original) {
  fs::path folder = freshFolder("plan");
  fs::create_symlink(DAGPLAN_TEST_KERNELS, folder / "kernels.so");
  for (Kernel &kernel : plan.kernels) {
    kernel.library = "kernels.so";
    kernel.symbol = "doNothing";
    if (kernel.device)
      kernel.device->cubin = "";
  }
  writeFile(folder / "constants.bin", std::string(maxBytes, 0));
  for (RankPlan &rank : plan.ranks)
    rank.constantsFile = "constants.bin";
  writePlan(plan, folder);

  succeeds([&] {
    constexpr std::string_view field = R"("plan":")";
    std::string notes = readFile(original / notesFile);
    std::string hash = toHex(hashFile(folder / "plan.json"));
    if (size_t at = notes.find(field); at != std::string::npos)
      notes.replace(at + field.size(), hash.size(), hash);
    writeFile(folder / notesFile, notes);
  });
  return folder;
}

void explain(const fs::path &folder, const fs::path &profile) {
  report::Report loaded = report::loadReport(folder);
  succeeds([&] { addProfile(loaded, profile); });
  report::ShownRanks ranks = chooseRanks(loaded, {}, 2);
  printSummary(loaded, ranks, 3);
  printDiff(loaded, loaded, 3);
  printDot(loaded, ranks);
  printJson(loaded, ranks);
}

bool isSmall(const RankPlan &rank) {
  auto isLong = [](const Action &action) {
    const auto *group = std::get_if<Group>(&action);
    return group && group->tiles > maxRunTiles;
  };
  auto isLarge = [](const Buffer &buffer) {
    return byteSize(buffer) > maxBytes;
  };
  return std::max(rank.arenaBytes, rank.scratchBytes) <= 16 * maxBytes &&
         std::ranges::none_of(rank.actions, isLong) &&
         std::ranges::none_of(rank.buffers, isLarge);
}

void run(const fs::path &folder) {
  runtime::Job job(folder, {.threads = 1});
  giveZeros(job, steps);
  for (int64_t step = 0; step < steps; ++step)
    job.step();
}

} // namespace

void tryInput(std::string_view input) {
  fs::path original = unpack(input);
  succeeds([&] { checkFacts(loadPlan(original), original); });
  succeeds([&] {
    Plan plan = parseUnchecked(original);
    if (!succeeds([&] { verifyPlan(plan); })) {
      dropCheckpointLayout(plan);
      verifyPlan(plan);
    }
    std::ostringstream listing;
    printListing(listing, plan);
    fs::path folder = writeAnew(plan, original);
    succeeds([&] { explain(folder, original / "profile.json"); });
    if (plan.target == "cpu" && std::ranges::all_of(plan.ranks, isSmall))
      run(folder);
  });
}

} // namespace dagplan::fuzz
