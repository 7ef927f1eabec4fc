// Busy-waiting, for waits that are too short to be worth a sleep.

#pragma once

#include "Processor.h"
#include "dagplan/Support/Clock.h"

#include <thread>

namespace dagplan::runtime {

/// Waits until `ready()`, or returns false after `seconds`. After a few
/// microseconds it yields between tries, since what it awaits may need the
/// core.
bool spinUntil(double seconds, auto ready) {
  for (int tries = 0; tries < 200; ++tries) {
    if (ready())
      return true;
    pauseProcessor();
  }
  for (auto start = Clock::now(); secondsSince(start) < seconds;) {
    if (ready())
      return true;
    std::this_thread::yield();
  }
  return ready();
}

} // namespace dagplan::runtime
