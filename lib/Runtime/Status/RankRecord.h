// Defines a rank's status in a form that other processes and signal handlers
// can read while the rank writes it.

#pragma once

#include "dagplan/Runtime/Status/Snapshot.h"

#include <array>
#include <atomic>

#include <pthread.h>

namespace dagplan::status {

/// Reads a clock that all processes of a host share. It is cheap, and accurate
/// to a few milliseconds.
int64_t hostMilliseconds();

/// Holds one line of text without allocating. What does not fit is cut off.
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

/// Holds a Location in a fixed size that fits in two cache lines.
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

/// A sample is a copy of a rank's record at one moment.
struct RankSample {
  int64_t rank = 0;
  Phase phase = Phase::Absent;
  PackedLocation location;
  int64_t idleMilliseconds = 0;
  /// For a rank that timed out, this is the limit, or 0 if another process saw
  /// it die.
  int64_t timeoutMicroseconds = 0;
  /// This is the signal that ended the rank from outside, or 0.
  int signal = 0;
  FixedText<512> reason;

  RankState toState() const;
};

/// Holds one rank's status in memory that its host shares. A record of zeros is
/// an absent rank. No method blocks, and all are safe in a signal handler.
class alignas(64) RankRecord {
public:
  /// Only the thread that steps the rank may call these three.
  void moveTo(const PackedLocation &next, int64_t step);
  void setPhase(Phase next);
  void fail(std::string_view why);

  void timeOut(double seconds);
  RankSample read(int64_t rank) const;

  /// The rank's process was last known to be running at this time.
  std::atomic<int64_t> heartbeat;
  /// The rank's process holds this for as long as it lives; see DeathDetector.
  pthread_mutex_t aliveMutex;

private:
  /// This sequence number is odd while `location` is being written.
  std::atomic<uint32_t> version;
  std::atomic<Phase> phase;
  std::atomic<int64_t> movedAt, timeoutMicroseconds;
  /// The PackedLocation is kept in atomic words, so that it may be read while
  /// it is written.
  std::array<std::atomic<uint64_t>, sizeof(PackedLocation) / sizeof(uint64_t)>
      location;
  FixedText<512> reason;
};

} // namespace dagplan::status
