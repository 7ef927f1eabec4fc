#pragma once

#include "dagplan/Runtime/Status/Snapshot.h"

#include <array>
#include <atomic>

#include <pthread.h>

namespace dagplan::status {

/// The same in all processes of a host, cheap to read, and good to a few
/// milliseconds.
int64_t hostMilliseconds();

/// One line of text that needs no allocation. What does not fit is cut off.
template <size_t Size>
struct FixedText {
  void assign(std::string_view text) {
    bytes = {};
    std::ranges::replace_copy_if(
        text.substr(0, Size - 1), bytes.begin(),
        [](unsigned char byte) { return byte < ' '; }, ' ');
    if (text.size() >= Size)
      std::fill_n(bytes.end() - 4, 3, '.');
  }
  std::string_view view() const {
    return {bytes.begin(), std::ranges::find(bytes, 0)};
  }

  std::array<char, Size> bytes{};
};

/// A Location in two cache lines.
struct PackedLocation {
  int64_t step = -1;
  int32_t peerOffset = 0;
  Activity activity = Activity::None;
  FixedText<99> what;

  Location unpack() const {
    return {activity, step, std::string(what.view()), peerOffset};
  }
  bool isComputing() const {
    return activity == Activity::Kernel || activity == Activity::Action;
  }
};

struct RankSample {
  int64_t rank = 0;
  Phase phase = Phase::Absent;
  PackedLocation location;
  int64_t idleMilliseconds = 0;
  /// The limit, if it timed out; 0 if another impl saw it die.
  int64_t timeoutMicroseconds = 0;
  /// That ended it from outside, or 0.
  int signal = 0;
  FixedText<512> reason;

  RankState toState() const;
};

/// One rank's state, in memory that its host shares. All zeros is an absent
/// rank. Nothing here blocks, and all is safe in a signal handler.
class alignas(64) RankRecord {
public:
  /// These three are for the rank's own stepping thread.
  void moveTo(const PackedLocation &next, int64_t step);
  void setPhase(Phase next);
  void fail(std::string_view why);

  void timeOut(double seconds);
  RankSample read(int64_t rank) const;

  /// When its impl was last known to run.
  std::atomic<int64_t> heartbeat;
  /// Held by its impl; see DeathDetector.
  pthread_mutex_t aliveMutex;

private:
  /// Odd while `location` is being written.
  std::atomic<uint32_t> version;
  std::atomic<Phase> phase;
  std::atomic<int64_t> movedAt, timeoutMicroseconds;
  /// A PackedLocation, in words that may be read while they are written.
  std::array<std::atomic<uint64_t>, sizeof(PackedLocation) / sizeof(uint64_t)>
      location;
  FixedText<512> reason;
};

} // namespace dagplan::status
