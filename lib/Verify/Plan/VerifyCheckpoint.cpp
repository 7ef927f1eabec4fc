// Derives the checkpoint layout again, and compares it with the stored one.

#include "VerifyRank.h"

#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>

namespace dagplan::format {
namespace {

void reportAsMismatch(auto check) {
  withErrorContext([] { return "layout_mismatch"; }, check);
}

/// Throws an Error that quotes the first field that differs.
void expectEqual(const auto &storedValue, const auto &derivedValue) {
  std::string stored = printCheckpoint(storedValue);
  std::string derived = printCheckpoint(derivedValue);
  if (stored == derived)
    return;
  size_t at = std::ranges::mismatch(stored, derived).in1 - stored.begin();
  size_t start = stored.rfind('"', stored.rfind("\": ", at) - 1);
  auto quote = [&](const std::string &text) {
    return text.substr(start, text.find_first_of(",}\n", at) - start);
  };
  fail("the checkpoint layout has ", quote(stored), ", but the plan gives ",
       quote(derived));
}

} // namespace

void verifyCheckpointHeader(const Plan &plan) {
  if (!plan.checkpoint)
    return;
  const JobCheckpoint &job = *plan.checkpoint;
  if (job.layout.has_value() != job.reasons.empty())
    fail("layout_mismatch: `checkpoint` needs either a layout or reasons");
  if (job.layout && job.layout->layoutFingerprint != fingerprintOf(*job.layout))
    fail("layout_mismatch: the checkpoint layout has another fingerprint than "
         "it states");
}

void verifyRankCheckpoint(const Plan &plan, const RankPlan &rank) {
  if (plan.checkpoint.has_value() != rank.checkpoint.has_value())
    fail("layout_mismatch: the checkpoint layout of the ",
         plan.checkpoint ? "rank" : "plan", " is missing");
  if (!rank.checkpoint)
    return;
  const RankCheckpoint &stored = *rank.checkpoint;
  reportAsMismatch([&] {
    RankCheckpoint placed = placeStates(rank);
    // A role may depend on the other ranks.
    for (size_t k = 0; k < std::min(placed.inputs.size(), stored.inputs.size());
         ++k)
      placed.inputs[k].role = stored.inputs[k].role;
    expectEqual(stored, placed);
    if (stored.fingerprint != fingerprintOf(std::move(placed)))
      fail("the checkpoint layout has another fingerprint than it states");
  });
}

void verifyJobCheckpoint(const Plan &plan, std::span<const RankPlan> ranks) {
  if (!plan.checkpoint)
    return;
  const JobCheckpoint &stored = *plan.checkpoint;
  reportAsMismatch([&] {
    std::vector<RankCheckpoint> derived;
    JobCheckpoint job = deriveFromPlans(plan, ranks, derived);
    for (size_t k = 0; k < ranks.size(); ++k)
      if (const auto &own = ranks[k].checkpoint;
          own && own->fingerprint != derived[k].fingerprint)
        expectEqual(*own, derived[k]);
    expectEqual(stored, job);
  });
}

} // namespace dagplan::format
