// Writes and reads a rank's record under a sequence lock.

#include "RankRecord.h"

#include "dagplan/Support/Fail.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <ctime>

namespace dagplan::status {

using LocationWords =
    std::array<uint64_t, sizeof(PackedLocation) / sizeof(uint64_t)>;
static_assert(std::atomic<uint64_t>::is_always_lock_free,
              "other processes and signal handlers read a record");

int64_t hostMilliseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

RankState RankSample::toState() const {
  if (phase == Phase::Absent)
    return {};
  const char *name = signal != 0 ? sigabbrev_np(signal) : nullptr;
  return {phase,
          location.step,
          std::string(reason.view()),
          name ? concat("SIG", name) : "",
          static_cast<double>(timeoutMicroseconds) / 1e6,
          phase == Phase::TimedOut && timeoutMicroseconds == 0};
}

void RankRecord::moveTo(const PackedLocation &next, int64_t step) {
  uint32_t before = version.load(std::memory_order_relaxed);
  version.store(before + 1, std::memory_order_relaxed);
  std::atomic_thread_fence(std::memory_order_release);
  PackedLocation moved = next;
  moved.step = step;
  auto words = std::bit_cast<LocationWords>(moved);
  for (size_t k = 0; k < words.size(); ++k)
    location[k].store(words[k], std::memory_order_relaxed);
  version.store(before + 2, std::memory_order_release);
  movedAt.store(hostMilliseconds(), std::memory_order_relaxed);
}

void RankRecord::setPhase(Phase next) {
  Phase known = phase;
  while (!isFinal(known) && !phase.compare_exchange_weak(known, next)) {
  }
}

void RankRecord::fail(std::string_view why) {
  if (isFinal(phase))
    return;
  reason.assign(why);
  setPhase(Phase::Failed);
}

void RankRecord::timeOut(double seconds) {
  timeoutMicroseconds = std::max(std::llround(seconds * 1e6), 1LL);
  setPhase(Phase::TimedOut);
}

RankSample RankRecord::read(int64_t rank) const {
  RankSample sample{rank, phase};
  // The writer may have been killed or interrupted half-way, so the last try is
  // taken as it is.
  for (int tries = 0; tries < 100; ++tries) {
    uint32_t before = version.load(std::memory_order_acquire);
    LocationWords words{};
    for (size_t k = 0; k < words.size(); ++k)
      words[k] = location[k].load(std::memory_order_relaxed);
    sample.location = std::bit_cast<PackedLocation>(words);
    std::atomic_thread_fence(std::memory_order_acquire);
    if (before % 2 == 0 && version.load(std::memory_order_relaxed) == before)
      break;
  }
  sample.idleMilliseconds = std::max<int64_t>(hostMilliseconds() - movedAt, 0);
  if (sample.phase == Phase::Failed)
    sample.reason = reason;
  if (sample.phase == Phase::TimedOut)
    sample.timeoutMicroseconds = timeoutMicroseconds;
  return sample;
}

} // namespace dagplan::status
