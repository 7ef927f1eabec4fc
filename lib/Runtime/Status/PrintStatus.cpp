// Prints a snapshot as JSON, or as a few lines in which ranks with the same
// status are grouped.

#include "dagplan/Runtime/Status/Diagnosis.h"

#include "dagplan/Format/RankMap/RankMapJson.h"

#include <cmath>
#include <map>
#include <utility>

namespace dagplan::status {
namespace {

/// The sections are printed in this order.
enum class Section : uint8_t { Cause, Waiting, Failure, Rest };

/// Ranks for which all of this is equal share a line.
struct LineFacts {
  Section section = Section::Rest;
  RankState state;
  Location location;

  bool operator==(const LineFacts &) const = default;
  size_t hash() const { return HashValue::mix(0, state, location); }
};

using LineGroup = RankGroup<LineFacts>;

std::vector<LineGroup> groupIntoLines(const Snapshot &snapshot,
                                      const Diagnosis &diagnosis) {
  RankPatch<Section> waiting, causes;
  for (RankRange range : diagnosis.waiting)
    waiting.add(range, Section::Waiting);
  for (RankRange range : diagnosis.causes)
    causes.add(range, Section::Cause);
  RankMap<Section> sections =
      snapshot.states.transform([](const RankState &state) {
        return isFailure(state.phase) ? Section::Failure : Section::Rest;
      });
  sections.merge(waiting);
  sections.merge(causes);

  std::vector<uint64_t> ends;
  for (const auto *runs :
       {&sections.storage().runs, &snapshot.states.storage().runs,
        &snapshot.locations.storage().runs})
    for (const RankRun &run : *runs)
      ends.push_back(run.range.end);
  std::ranges::sort(ends);
  std::vector<RankSpan<LineFacts>> spans;
  uint64_t start = 0;
  for (uint64_t end : ends)
    if (start < end) {
      spans.push_back({{start, end},
                       {*sections.find(start), *snapshot.states.find(start),
                        *snapshot.locations.find(start)}});
      start = end;
    }
  std::vector<LineGroup> groups = groupRanks(spans);
  std::ranges::sort(groups, {}, [](const LineGroup &group) {
    return std::pair(group.value.section, group.ranks.front().start);
  });
  return groups;
}

std::string describePeer(const LineGroup &group, int64_t ranks) {
  int64_t offset = group.value.location.peerOffset;
  if (countRanks(group.ranks) > 1)
    return concat("their rank ", offset < 0 ? "- " : "+ ", std::abs(offset));
  return concat("rank ",
                peerAtOffset(group.ranks.front().start, offset, ranks));
}

std::string describeLocation(const LineGroup &group, int64_t ranks) {
  const Location &location = group.value.location;
  switch (location.activity) {
  case Activity::None:
    return "";
  case Activity::Kernel:
    return " in kernel " + location.what;
  case Activity::Action:
    return " in action " + location.what;
  case Activity::Checkpoint:
    return " in checkpoint phase " + location.what;
  case Activity::Device:
    return ", waiting for its GPU";
  case Activity::Outside:
    return location.what.empty() ? "" : " while " + location.what;
  case Activity::Frozen:
    return " in a process that is stopped or dead";
  case Activity::Receive:
  case Activity::Send:
    return concat(", waiting for ", describePeer(group, ranks), " to ",
                  location.activity == Activity::Send ? "receive" : "send",
                  " tag ", location.what);
  case Activity::Peers:
    return ", waiting for the other ranks " + location.what;
  case Activity::Turn:
    return ", waiting for another rank in the same process";
  }
  return "";
}

std::string describeGroup(const LineGroup &group, int64_t ranks) {
  const RankState &state = group.value.state;
  std::string where = describeLocation(group, ranks);
  if (!state.doing.empty())
    where = concat(" ", state.doing, where.starts_with(' ') ? "," : "", where);
  bool isStalled = group.value.location.activity != Activity::None;
  std::string at = state.step < 0 ? "" : concat(" at step ", state.step);
  std::string seconds = toJson(state.seconds);
  if (state.silent)
    return concat("timed_out, silent for ", seconds, " s",
                  at.empty() && where.empty() ? "" : "; last seen", at, where,
                  group.value.section == Section::Cause ? " (the likely cause)"
                                                        : "");
  if (!isFinal(state.phase) && state.signal.empty())
    return concat(phaseName(state.phase),
                  state.step < 0 ? "" : concat(", step ", state.step),
                  where.empty() ? "" : ",", isStalled ? " stalled" : "", where);
  return concat(phaseName(state.phase),
                state.phase == Phase::TimedOut ? " after " + seconds + " s"
                                               : "",
                state.signal.empty() ? "" : " on " + state.signal, at, where,
                state.reason.empty() ? "" : ": ", state.reason);
}

/// Sums up the groups that get no line of their own, in one line for each
/// phase.
std::vector<std::string> summarize(std::span<const LineGroup> groups) {
  struct Summary {
    std::vector<RankSpan<bool>> ranks;
    int64_t least = INT64_MAX, most = -1;
  };
  std::map<Phase, Summary, std::greater<>> byPhase;
  for (const LineGroup &group : groups) {
    const RankState &state = group.value.state;
    Summary &summary = byPhase[state.phase];
    for (RankRange range : group.ranks)
      summary.ranks.push_back({range, true});
    summary.least = std::min(summary.least, std::max<int64_t>(state.step, 0));
    summary.most = std::max(summary.most, state.step);
  }
  std::vector<std::string> lines;
  for (const auto &[phase, summary] : byPhase) {
    std::string steps =
        summary.least == summary.most
            ? concat(", step ", summary.most)
            : concat(", steps ", summary.least, " to ", summary.most);
    lines.push_back(
        concat(describeRanks(
                   groupRanks(RankPatch(summary.ranks).spans()).front().ranks),
               ": ", phaseName(phase), summary.most < 0 ? "" : steps));
  }
  return lines;
}

/// Removes control characters, so that text from a file cannot control the
/// terminal.
std::string printableLine(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return text + "\n";
}

} // namespace

std::string describeRankStates(const Snapshot &snapshot) {
  constexpr size_t maxGroups = 14;
  Diagnosis diagnosis = diagnose(snapshot);
  std::vector<LineGroup> groups = groupIntoLines(snapshot, diagnosis);
  size_t listed = std::min(groups.size(), maxGroups);
  std::string text, heading;
  if (!diagnosis.cycle.empty())
    text = "a cycle of waits runs through " + describeRanks(diagnosis.cycle) +
           "\n";
  if (!diagnosis.waiting.empty())
    heading = concat(describeRanks(diagnosis.waiting),
                     countRanks(diagnosis.waiting) == 1 ? " waits" : " wait",
                     " for ", describeRanks(diagnosis.causes),
                     ", directly or through others\n");
  for (const LineGroup &group : std::span(groups).first(listed)) {
    bool waits = group.value.section == Section::Waiting;
    if (waits)
      text += std::exchange(heading, "");
    text += printableLine(concat(waits ? "  " : "", describeRanks(group.ranks),
                                 ": ",
                                 describeGroup(group, snapshot.states.size())));
  }
  text += heading;
  for (const std::string &line : summarize(std::span(groups).subspan(listed)))
    text += line + "\n";
  return text;
}

std::string describe(const Snapshot &snapshot) {
  std::string_view outcome = outcomeName(snapshot);
  uint64_t ranks = snapshot.states.size();
  return concat(
      outcome,
      outcome == "stalled" ? " for " + toJson(snapshot.stalledSeconds) + " s"
                           : "",
      ": run ", snapshot.run, " of ", ranks, ranks == 1 ? " rank" : " ranks",
      snapshot.steps > 0 ? concat(" to step ", snapshot.steps) : "",
      "; the data is ", toJson(std::round(snapshot.ageSeconds * 10) / 10),
      " s old\n", describeRankStates(snapshot));
}

std::string printJson(const Snapshot &snapshot, std::string_view waitResult) {
  Diagnosis diagnosis = diagnose(snapshot);
  std::string text = jsonObject([&](JsonWriter &json) {
    auto writeRange = [&](RankRange range) {
      json.tuple(range.start, range.end);
    };
    json.field("outcome", outcomeName(snapshot));
    if (!waitResult.empty())
      json.field("wait", waitResult);
    json.field("run", snapshot.run);
    json.field("steps", snapshot.steps);
    json.field("age_seconds", std::round(snapshot.ageSeconds * 1e3) / 1e3);
    json.field("stalled_seconds", snapshot.stalledSeconds);
    json.key("causes").array(diagnosis.causes, writeRange);
    json.key("cycle").array(diagnosis.cycle, writeRange);
    json.key("waiting").array(diagnosis.waiting, writeRange);
    json.field("states", snapshot.states);
    json.field("where", snapshot.locations);
  });
  return text + "\n";
}

} // namespace dagplan::status
