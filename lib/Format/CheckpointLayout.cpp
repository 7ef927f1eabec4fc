// Combines the ranks' states and contracts into the checkpoint layout of a job,
// and computes its fingerprints.

#include "CheckpointReasons.h"

#include "dagplan/Format/Captures.h"
#include "dagplan/Format/RankMap/Ranges.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Support/Json.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace dagplan::format {
namespace {

/// Collects reasons, and lists one that several ranks have only once.
class ReasonList {
public:
  void add(uint64_t rank, std::string_view cause, std::string message) {
    auto [entry, isNew] = positions.try_emplace(message, reasons.size());
    if (isNew) {
      reasons.push_back({std::string(cause), std::move(message)});
      ranks.emplace_back();
    }
    std::vector<RankRange> &own = ranks[entry->second];
    if (own.empty() || own.back().end <= rank)
      appendRange(own, {rank, rank + 1});
  }

  std::vector<CheckpointReason> take() {
    for (size_t k = 0; k < reasons.size(); ++k)
      reasons[k].message.insert(0, describeRanks(ranks[k]) + ": ");
    return std::move(reasons);
  }

private:
  std::map<std::string, size_t> positions;
  std::vector<CheckpointReason> reasons;
  std::vector<std::vector<RankRange>> ranks;
};

void refuseOverlap(const RankCheckpoint &rank) {
  std::multimap<std::pair<int64_t, int64_t>, const StateLayout *> byStart;
  for (const StateLayout &state : rank.states)
    if (storedBytes(state.dtype, state.shape, state.layout) > 0)
      byStart.insert({{state.buffer, state.offset}, &state});
  const StateLayout *last = nullptr;
  for (const auto &[start, state] : byStart) {
    if (last && last->buffer == state->buffer &&
        state->offset - last->offset <
            storedBytes(last->dtype, last->shape, last->layout))
      fail("state_overlap: states '", last->name, "' and '", state->name,
           "' share bytes of buffer ", state->buffer);
    last = state;
  }
}

/// Makes `limit` obey `by` too, and returns whether any number of steps fits.
bool tighten(StepLimit &limit, const StepLimit &by) {
  limit.min = std::max(limit.min, by.min);
  int64_t factor = by.multiple / std::gcd(limit.multiple, by.multiple);
  if (factor > INT64_MAX / limit.multiple)
    return false;
  limit.multiple *= factor;
  return shortestFit(limit).has_value();
}

/// Returns nothing if no step is legal.
std::optional<JobLayout> combine(std::span<const RankCheckpoint> ranks) {
  JobLayout job{.steps = {.atEnd = true}};
  StepRule &rule = job.steps;
  for (const RankCheckpoint &rank : ranks) {
    job.whole |= std::ranges::any_of(rank.states, &StateLayout::whole);
    for (const SelectedKernel &kernel : rank.kernels) {
      Contract contract = kernel.contract.value_or(Contract());
      if (!tighten(rule.before, contract.steps.before) ||
          !tighten(rule.after, contract.steps.after))
        return std::nullopt;
      rule.atEnd &= contract.steps.atEnd;
      job.whole |= contract.whole;
      job.sameSplit |= contract.numerics == "same_split";
    }
  }
  if (!rule.atEnd && shortestFit(rule.before) >
                         INT64_MAX - shortestFit(rule.after).value_or(0))
    return std::nullopt;
  return job;
}

/// Stored checkpoints hold the hash of this text, so it must never change.
std::string schemaFingerprint(std::span<const RankCheckpoint> ranks) {
  std::string text;
  for (const RankCheckpoint &rank : ranks) {
    std::vector<std::string> lines;
    lines.reserve(rank.states.size() + rank.inputs.size());
    for (const StateLayout &state : rank.states)
      lines.push_back(concat("state ", toJson(state.name), " ",
                             describeArray(state.dtype, state.shape), " ",
                             state.contents, " ", state.axis, " ",
                             state.perStep, "\n"));
    for (const InputRole &input : rank.inputs)
      if (input.role != "output_only")
        lines.push_back(concat(input.role, " ", toJson(input.name), "\n"));
    std::ranges::sort(lines);
    text += "rank\n";
    for (const std::string &line : lines)
      text += line;
  }
  return toHex(hashBytes(text));
}

} // namespace

std::string fingerprintOf(RankCheckpoint rank) {
  rank.fingerprint.clear();
  return toHex(hashBytes(printCheckpoint(rank)));
}

std::string fingerprintOf(JobLayout layout) {
  layout.layoutFingerprint.clear();
  return toHex(hashBytes(printCheckpoint(JobCheckpoint{.layout = layout})));
}

JobCheckpoint deriveCheckpoint(std::span<RankCheckpoint> ranks,
                               std::optional<int64_t> apartRank) {
  ReasonList reasons;
  AddReason add = [&](size_t k, std::string_view cause, std::string message) {
    reasons.add(apartRank.value_or(k), cause, std::move(message));
  };
  bool hasStates = false;
  for (size_t k = 0; k < ranks.size(); ++k) {
    hasStates |= !ranks[k].states.empty();
    refuseOverlap(ranks[k]);
    findLocalReasons(ranks[k], std::bind_front(add, k));
  }
  traceRoles(ranks, !apartRank, add);
  std::string fingerprints;
  for (RankCheckpoint &rank : ranks) {
    rank.fingerprint = fingerprintOf(rank);
    fingerprints += rank.fingerprint;
  }

  JobCheckpoint job{.reasons = reasons.take()};
  if (!hasStates && !apartRank)
    job.reasons.insert(job.reasons.begin(),
                       {"no_state", "the graph has no states"});
  std::optional<JobLayout> layout = combine(ranks);
  if (!layout) {
    job.reasons.push_back(
        {"no_legal_step", "the contracts' limits on steps overflow together"});
  } else if (job.reasons.empty()) {
    layout->schemaFingerprint = schemaFingerprint(ranks);
    layout->ranksFingerprint = toHex(hashBytes(fingerprints));
    layout->layoutFingerprint = fingerprintOf(*layout);
    job.layout = std::move(layout);
  }
  return job;
}

JobCheckpoint deriveFromPlans(const Plan &plan, std::span<const RankPlan> ranks,
                              std::vector<RankCheckpoint> &derived) {
  for (const RankPlan &rank : ranks)
    derived.push_back(placeStates(rank));
  return deriveCheckpoint(derived, plan.apartWorldSize > 1 && !ranks.empty()
                                       ? std::optional(ranks.front().rank)
                                       : std::nullopt);
}

std::string describeReasons(std::span<const CheckpointReason> reasons) {
  std::string text;
  for (const CheckpointReason &reason : reasons)
    text += concat("\n  ", reason.cause, ": ", reason.message);
  return text;
}

} // namespace dagplan::format
