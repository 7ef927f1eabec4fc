// Measures elapsed time, unaffected by changes to the time of day.

#pragma once

#include <chrono>

namespace dagplan {

using Clock = std::chrono::steady_clock;

inline double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

} // namespace dagplan
