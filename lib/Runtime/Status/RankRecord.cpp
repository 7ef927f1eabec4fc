// Writes and reads a rank's record, and turns a sample of it into a state.

#include "RankRecord.h"

#include "dagplan/Support/Fail.h"

#include <cmath>
#include <cstring>
#include <ctime>

namespace dagplan::status {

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
          phase == Phase::TimedOut && timeoutMicroseconds == 0,
          std::string(doing.view())};
}

void RankRecord::moveTo(const PackedLocation &next, int64_t step,
                        bool isProgress) {
  PackedLocation moved = next;
  moved.step = step;
  location.store(moved);
  if (isProgress)
    movedAt.store(hostMilliseconds(), std::memory_order_relaxed);
}

void RankRecord::setDoing(std::string_view text) {
  DoingText fixed;
  fixed.assign(text);
  doing.store(fixed);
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
  RankSample sample{rank, phase, location.load()};
  sample.doing = doing.load();
  sample.idleMilliseconds = std::max<int64_t>(hostMilliseconds() - movedAt, 0);
  if (sample.phase == Phase::Failed)
    sample.reason = reason;
  if (sample.phase == Phase::TimedOut)
    sample.timeoutMicroseconds = timeoutMicroseconds;
  return sample;
}

} // namespace dagplan::status
