#include "Slot.h"

#include "dagplan/Support/Fail.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <ctime>

namespace dagplan::status {

using Words = std::array<uint64_t, sizeof(Spot) / sizeof(uint64_t)>;

int64_t hostMilliseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

RankState Reading::toState() const {
  if (phase == Phase::Absent)
    return {};
  const char *name = signal != 0 ? sigabbrev_np(signal) : nullptr;
  return {phase,
          spot.step,
          std::string(reason.view()),
          name ? concat("SIG", name) : "",
          static_cast<double>(timeoutMicroseconds) / 1e6,
          phase == Phase::TimedOut && timeoutMicroseconds == 0};
}

void Slot::moveTo(const Spot &next, int64_t step) {
  uint32_t before = version.load(std::memory_order_relaxed);
  version.store(before + 1, std::memory_order_relaxed);
  std::atomic_thread_fence(std::memory_order_release);
  Spot moved = next;
  moved.step = step;
  auto words = std::bit_cast<Words>(moved);
  for (size_t k = 0; k < words.size(); ++k)
    spot[k].store(words[k], std::memory_order_relaxed);
  version.store(before + 2, std::memory_order_release);
  movedAt.store(hostMilliseconds(), std::memory_order_relaxed);
}

void Slot::setPhase(Phase next) {
  Phase known = phase;
  while (!isFinal(known) && !phase.compare_exchange_weak(known, next)) {
  }
}

void Slot::fail(std::string_view why) {
  if (isFinal(phase))
    return;
  reason.assign(why);
  setPhase(Phase::Failed);
}

void Slot::timeOut(double seconds) {
  timeoutMicroseconds = std::max(std::llround(seconds * 1e6), 1LL);
  setPhase(Phase::TimedOut);
}

Reading Slot::read(int64_t rank) const {
  Reading reading{rank, phase};
  // The writer may have been killed or interrupted half-way, so the last try is
  // taken as it is.
  for (int tries = 0; tries < 100; ++tries) {
    uint32_t before = version.load(std::memory_order_acquire);
    Words words{};
    for (size_t k = 0; k < words.size(); ++k)
      words[k] = spot[k].load(std::memory_order_relaxed);
    reading.spot = std::bit_cast<Spot>(words);
    std::atomic_thread_fence(std::memory_order_acquire);
    if (before % 2 == 0 && version.load(std::memory_order_relaxed) == before)
      break;
  }
  reading.idleMilliseconds = std::max<int64_t>(hostMilliseconds() - movedAt, 0);
  if (reading.phase == Phase::Failed)
    reading.reason = reason;
  if (reading.phase == Phase::TimedOut)
    reading.timeoutMicroseconds = timeoutMicroseconds;
  return reading;
}

} // namespace dagplan::status
