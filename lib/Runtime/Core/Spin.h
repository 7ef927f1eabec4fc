#pragma once

#include <chrono>
#include <thread>

#include <immintrin.h>

namespace dagplan::runtime {

using Clock = std::chrono::steady_clock;

inline double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Waits until `ready()`, or gives up after `seconds`. After a few microseconds
/// it offers the core between tries, in case what it waits for needs it.
bool spinUntil(double seconds, auto ready) {
  for (int tries = 0; tries < 200; ++tries) {
    if (ready())
      return true;
    _mm_pause();
  }
  for (auto start = Clock::now(); secondsSince(start) < seconds;) {
    if (ready())
      return true;
    std::this_thread::yield();
  }
  return ready();
}

} // namespace dagplan::runtime
