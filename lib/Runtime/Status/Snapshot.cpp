// Merges the statuses of ranks, and converts them to and from JSON.

#include "dagplan/Runtime/Status/Snapshot.h"

#include "dagplan/Format/RankMap/Wire.h"

#include <array>

namespace dagplan::status {
namespace {

constexpr std::array<std::string_view, 7> phaseNames{
    "absent",  "starting", "running",  "stopping",
    "stopped", "failed",   "timed_out"};
constexpr std::array<std::string_view, 11> activityNames{
    "",       "kernel",  "action", "checkpoint", "device", "outside",
    "frozen", "receive", "send",   "peers",      "turn"};

size_t indexOfName(const JsonField &field,
                   std::span<const std::string_view> names) {
  auto name = std::ranges::find(names, field.text());
  if (name == names.end())
    field.refuse(concat(field.print().substr(0, 80), " is unknown"));
  return name - names.begin();
}

/// Fields that have their default are left out, to keep snapshots small.
template <typename T>
std::string fieldUnless(std::string_view key, const T &value,
                        const T &usual = {}) {
  return value == usual ? "" : concat(",\"", key, "\":", wire::print(value));
}

template <typename T>
void readIfGiven(const JsonField &object, std::string_view key, T &value) {
  if (object.has(key))
    value = wire::parse<T>(object[key]);
}

int64_t stepOf(const JsonField &object) {
  return object.has("step") ? object["step"].integer(0, INT64_MAX) : -1;
}

} // namespace

std::string_view phaseName(Phase phase) {
  return phaseNames[static_cast<size_t>(phase)];
}

std::string RankState::toJson() const {
  return concat(R"({"state":")", phaseName(phase), "\"",
                fieldUnless<int64_t>("step", step, -1),
                fieldUnless("reason", reason), fieldUnless("signal", signal),
                fieldUnless("seconds", seconds), fieldUnless("silent", silent),
                "}");
}

RankState RankState::fromJson(const JsonField &field) {
  RankState state{static_cast<Phase>(indexOfName(field["state"], phaseNames)),
                  stepOf(field)};
  readIfGiven(field, "reason", state.reason);
  readIfGiven(field, "signal", state.signal);
  readIfGiven(field, "silent", state.silent);
  if (field.has("seconds"))
    state.seconds = field["seconds"].number();
  return state;
}

std::string Location::toJson() const {
  if (activity == Activity::None)
    return "null";
  return concat(R"({"in":")", activityNames[static_cast<size_t>(activity)],
                "\"", fieldUnless<int64_t>("step", step, -1),
                fieldUnless(awaitsOnePeer() ? "tag" : "what", what),
                awaitsOnePeer() ? concat(R"(,"peer_offset":)", peerOffset) : "",
                "}");
}

Location Location::fromJson(const JsonField &field) {
  if (field.isNull())
    return {};
  Location location{
      static_cast<Activity>(indexOfName(field["in"], activityNames)),
      stepOf(field)};
  readIfGiven(field, location.awaitsOnePeer() ? "tag" : "what", location.what);
  if (location.awaitsOnePeer())
    location.peerOffset = field["peer_offset"].integer(-maxRanks, maxRanks);
  return location;
}

void Report::add(RankRange ranks, const RankState &state,
                 const Location &location) {
  states.add(ranks, state);
  locations.add(ranks, location);
}

void Report::merge(const Report &newer) {
  states.merge(newer.states);
  locations.merge(newer.locations);
  stalledSeconds = std::max(stalledSeconds, newer.stalledSeconds);
}

void Snapshot::merge(const Report &report) {
  states.merge(report.states);
  locations.merge(report.locations);
  stalledSeconds = std::max(stalledSeconds, report.stalledSeconds);
}

uint64_t Snapshot::count(bool (*matches)(Phase)) const {
  uint64_t ranks = 0;
  for (const auto &[range, state] : states.spans())
    ranks += matches(state.phase) ? range.size() : 0;
  return ranks;
}

bool Snapshot::hasEnded() const {
  return states.size() > 0 && count(isFinal) == states.size();
}

void Snapshot::resolveSignals() {
  bool blamed = count(isFailure) > 0;
  auto isOver = [](const RankState &state) {
    return isFinal(state.phase) || !state.signal.empty();
  };
  if (!blamed && !std::ranges::all_of(states.storage().table, isOver))
    return;
  states = states.transform([&](RankState state) {
    if (!isFinal(state.phase) && !state.signal.empty())
      state.phase = blamed ? Phase::Stopped : Phase::Failed;
    return state;
  });
}

} // namespace dagplan::status
