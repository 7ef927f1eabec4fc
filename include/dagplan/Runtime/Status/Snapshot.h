#pragma once

#include "dagplan/Format/RankMap/RankMap.h"
#include "dagplan/Support/JsonField.h"

/// What the ranks of a run are doing.
namespace dagplan::status {

/// A rank that has not moved for this long is shown as stalled, and one that
/// has not been heard from, as timed out.
constexpr double unresponsiveSeconds = 30;
constexpr int64_t maxRanks = 1 << 26;

enum class Phase : uint8_t {
  Absent,
  Starting,
  Running,
  Stopping,
  Stopped,
  Failed,
  TimedOut
};

std::string_view phaseName(Phase phase);
constexpr bool isEnding(Phase phase) { return phase >= Phase::Stopping; }
constexpr bool isFinal(Phase phase) { return phase >= Phase::Stopped; }
constexpr bool isFailure(Phase phase) { return phase >= Phase::Failed; }

struct RankState {
  Phase phase = Phase::Absent;
  /// The number of steps done, or -1 before the first has begun.
  int64_t step = -1;
  std::string reason;
  /// Such as "SIGTERM", if it was ended from outside.
  std::string signal;
  /// If it timed out: after how long, and whether that is only inferred from
  /// its silence.
  double seconds = 0;
  bool silent = false;

  bool operator==(const RankState &) const = default;
  size_t hash() const { return HashValue::mix(step, phase, reason, seconds); }
  std::string toJson() const;
  static RankState fromJson(const JsonField &field);
};

enum class Activity : uint8_t {
  None,
  Kernel,
  Action, ///< Of the plan, and neither a kernel nor a wait.
  Checkpoint,
  Device,
  Outside, ///< Of any step.
  Frozen,  ///< Its whole impl does not run.
  Receive,
  Send,
  Peers, ///< It waits for all the others.
  Turn   ///< It waits for another rank of its impl.
};

/// Where a stalled or failed rank is; None for the others.
struct Location {
  Activity activity = Activity::None;
  int64_t step = -1;
  /// The kernel, the phase of a checkpoint, or the tag.
  std::string what;
  int64_t peerOffset = 0;

  bool awaitsOnePeer() const {
    return activity == Activity::Receive || activity == Activity::Send;
  }
  bool awaitsOthers() const { return activity >= Activity::Receive; }

  bool operator==(const Location &) const = default;
  size_t hash() const {
    return HashValue::mix(step, activity, what, peerOffset);
  }
  std::string toJson() const;
  static Location fromJson(const JsonField &field);
};

/// What some ranks say of themselves.
struct Report {
  RankPatch<RankState> states;
  RankPatch<Location> locations;
  /// The longest that one of them has been stalled.
  double stalledSeconds = 0;

  void add(RankRange ranks, const RankState &state,
           const Location &location = {});
  void merge(const Report &newer);
};

struct Snapshot {
  /// All ranks are absent.
  explicit Snapshot(uint64_t ranks = 0) : states(ranks), locations(ranks) {}

  void merge(const Report &report);
  uint64_t count(bool (*matches)(Phase)) const;
  /// Whether there are ranks, and none will report again.
  bool hasEnded() const;
  /// Ranks that a signal ended have stopped if another rank is at error, and
  /// have failed if none turns out to be.
  void resolveSignals();

  RankMap<RankState> states;
  RankMap<Location> locations;
  std::string run;
  /// How many the run is to do.
  int64_t steps = 0;
  double ageSeconds = 0, stalledSeconds = 0;
};

} // namespace dagplan::status
