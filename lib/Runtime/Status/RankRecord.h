// Defines a rank's status in a form that other processes and signal handlers
// can read while the rank writes it.

#pragma once

#include "dagplan/Runtime/Status/Snapshot.h"

#include <array>
#include <atomic>
#include <bit>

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

using DoingText = FixedText<160>;

/// Keeps a value in atomic words under a sequence lock, so that it may be read
/// while one thread writes it. All zeros are a valid state.
template <typename T>
class SharedValue {
public:
  void store(const T &value) {
    uint32_t before = version.load(std::memory_order_relaxed);
    version.store(before + 1, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_release);
    auto given = std::bit_cast<Words>(value);
    for (size_t k = 0; k < given.size(); ++k)
      words[k].store(given[k], std::memory_order_relaxed);
    version.store(before + 2, std::memory_order_release);
  }

  T load() const {
    Words found{};
    // The writer may have been killed or interrupted half-way, so the last try
    // is taken as it is.
    for (int tries = 0; tries < 100; ++tries) {
      uint32_t before = version.load(std::memory_order_acquire);
      for (size_t k = 0; k < found.size(); ++k)
        found[k] = words[k].load(std::memory_order_relaxed);
      std::atomic_thread_fence(std::memory_order_acquire);
      if (before % 2 == 0 && version.load(std::memory_order_relaxed) == before)
        break;
    }
    return std::bit_cast<T>(found);
  }

private:
  static constexpr size_t size = sizeof(T) / sizeof(uint64_t);
  using Words = std::array<uint64_t, size>;
  static_assert(std::atomic<uint64_t>::is_always_lock_free,
                "other processes and signal handlers read the value");

  /// This is odd while the words are being written.
  std::atomic<uint32_t> version;
  std::array<std::atomic<uint64_t>, size> words;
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
  DoingText doing;

  RankState toState() const;
};

/// Holds one rank's status in memory that its host shares. A record of zeros is
/// an absent rank. No method blocks, and all are safe in a signal handler.
class alignas(64) RankRecord {
public:
  /// Only one thread at a time may call these four.
  void moveTo(const PackedLocation &next, int64_t step, bool isProgress = true);
  void setDoing(std::string_view text);
  void setPhase(Phase next);
  void fail(std::string_view why);

  void timeOut(double seconds);
  RankSample read(int64_t rank) const;

  /// The rank's process was last known to be running at this time.
  std::atomic<int64_t> heartbeat;
  /// The rank's process holds this for as long as it lives; see DeathDetector.
  pthread_mutex_t aliveMutex;

private:
  std::atomic<Phase> phase;
  std::atomic<int64_t> movedAt, timeoutMicroseconds;
  SharedValue<PackedLocation> location;
  SharedValue<DoingText> doing;
  FixedText<512> reason;
};

} // namespace dagplan::status
