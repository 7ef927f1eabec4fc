#pragma once

#include <chrono>

namespace dagplan {

/// One line on stderr, if that is a terminal and the run is not over at once.
class ProgressBar {
public:
  using Time = std::chrono::steady_clock::time_point;

  ProgressBar(int64_t steps, bool wanted);
  /// Erases the line.
  ~ProgressBar();

  void update(int64_t done, Time now) {
    if (now >= nextDrawing)
      draw(done, now);
  }

private:
  void draw(int64_t done, Time now);

  int64_t steps;
  Time start, nextDrawing;
  bool drawn = false;
};

} // namespace dagplan
