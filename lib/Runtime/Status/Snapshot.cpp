// Merges the statuses of ranks, and converts them to and from JSON.

#include "dagplan/Runtime/Status/Snapshot.h"

#include <array>

namespace dagplan::status {
namespace {

constexpr std::array<std::string_view, 7> phaseNames{
    "absent",  "starting", "running",  "stopping",
    "stopped", "failed",   "timed_out"};
constexpr std::array<std::string_view, 11> activityNames{
    "",       "kernel",  "action", "checkpoint", "device", "outside",
    "frozen", "receive", "send",   "peers",      "turn"};

/// Fields that have their default are left out, to keep snapshots small.
template <typename T>
void writeUnlessDefault(JsonWriter &json, std::string_view key, const T &value,
                        const T &byDefault = {}) {
  if (value != byDefault)
    json.field(key, value);
}

std::string_view keyOfWhat(const Location &location) {
  return location.awaitsOnePeer() ? "tag" : "what";
}

int64_t stepOf(const JsonField &object) {
  return object.has("step") ? object["step"].integer(0, INT64_MAX) : -1;
}

} // namespace

std::string_view phaseName(Phase phase) {
  return phaseNames[static_cast<size_t>(phase)];
}

void writeJson(JsonWriter &json, const RankState &state) {
  json.object([&] {
    json.field("state", phaseName(state.phase));
    writeUnlessDefault<int64_t>(json, "step", state.step, -1);
    writeUnlessDefault(json, "reason", state.reason);
    writeUnlessDefault(json, "signal", state.signal);
    writeUnlessDefault(json, "seconds", state.seconds);
    writeUnlessDefault(json, "silent", state.silent);
    writeUnlessDefault(json, "doing", state.doing);
  });
}

void readJson(const JsonField &field, RankState &state) {
  state = {Phase(field["state"].oneOf(phaseNames, "a state")), stepOf(field)};
  JsonObjectReader reader(field);
  reader.unlessEmpty("reason", state.reason);
  reader.unlessEmpty("signal", state.signal);
  reader.unlessEmpty("silent", state.silent);
  reader.unlessEmpty("seconds", state.seconds);
  reader.unlessEmpty("doing", state.doing);
}

void writeJson(JsonWriter &json, const Location &location) {
  if (location.activity == Activity::None)
    return json.null();
  json.object([&] {
    json.field("in", activityNames[static_cast<size_t>(location.activity)]);
    writeUnlessDefault<int64_t>(json, "step", location.step, -1);
    writeUnlessDefault(json, keyOfWhat(location), location.what);
    if (location.awaitsOnePeer())
      json.field("peer_offset", location.peerOffset);
  });
}

void readJson(const JsonField &field, Location &location) {
  location = {};
  if (field.isNull())
    return;
  location.activity = Activity(field["in"].oneOf(activityNames, "an activity"));
  location.step = stepOf(field);
  JsonObjectReader(field).unlessEmpty(keyOfWhat(location), location.what);
  if (location.awaitsOnePeer())
    location.peerOffset = field["peer_offset"].integer(-maxRanks, maxRanks);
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
