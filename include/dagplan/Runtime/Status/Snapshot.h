// Defines the status of a rank, and the status of all ranks of a run at one
// time.

#pragma once

#include "dagplan/Format/RankMap/RankMap.h"
#include "dagplan/Support/Json.h"

namespace dagplan::status {

/// A rank that has made no progress for this long is shown as stalled. One that
/// has not been heard from for this long is shown as timed out.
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
  /// This counts the steps done, and is -1 before the first has begun.
  int64_t step = -1;
  std::string reason;
  /// This names the signal, such as "SIGTERM", if the rank was ended from
  /// outside.
  std::string signal;
  /// A rank that timed out did so after `seconds`. It is `silent` if that is
  /// only inferred from a lack of reports.
  double seconds = 0;
  bool silent = false;
  /// A program with its own time loop says where it is, as in "at driver.py:7".
  std::string doing;

  bool operator==(const RankState &) const = default;
  size_t hash() const {
    return HashValue::mix(step, phase, reason, seconds, doing);
  }
};

void writeJson(JsonWriter &json, const RankState &state);
void readJson(const JsonField &field, RankState &state);

enum class Activity : uint8_t {
  None,
  Kernel,
  Action, ///< The action is neither a kernel nor a wait.
  Checkpoint,
  Device,
  Outside, ///< The rank is outside of any step.
  Frozen,  ///< Its whole process is stopped or dead.
  Receive,
  Send,
  Peers, ///< It waits for all the other ranks.
  Turn   ///< It waits for another rank of its process.
};

/// Says where a stalled or failed rank is. Other ranks have the activity None.
struct Location {
  Activity activity = Activity::None;
  int64_t step = -1;
  /// This names the kernel, the phase of a checkpoint, or the message's tag.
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
};

void writeJson(JsonWriter &json, const Location &location);
void readJson(const JsonField &field, Location &location);

/// Holds the status of some of a run's ranks.
struct Report {
  RankPatch<RankState> states;
  RankPatch<Location> locations;
  /// This is the longest time for which any of the ranks has been stalled.
  double stalledSeconds = 0;

  void add(RankRange ranks, const RankState &state,
           const Location &location = {});
  void merge(const Report &newer);
};

struct Snapshot {
  /// All ranks start out as absent.
  explicit Snapshot(uint64_t ranks = 0) : states(ranks), locations(ranks) {}

  void merge(const Report &report);
  uint64_t count(bool (*matches)(Phase)) const;
  /// Returns whether there are ranks, and none of them will report again.
  bool hasEnded() const;
  /// Gives the ranks that a signal ended their final phase. They have stopped
  /// if another rank caused the end, and have failed if no rank did.
  void resolveSignals();

  RankMap<RankState> states;
  RankMap<Location> locations;
  std::string run;
  /// The run is to end at this step. It is 0 if that is not known.
  int64_t steps = 0;
  double ageSeconds = 0, stalledSeconds = 0;
};

} // namespace dagplan::status
