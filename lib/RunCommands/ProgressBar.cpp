#include "ProgressBar.h"

#include <cinttypes>
#include <cstdio>
#include <string>

#include <unistd.h>

namespace dagplan {

constexpr std::chrono::milliseconds drawingPeriod(100);

ProgressBar::ProgressBar(int64_t steps, bool wanted)
    : steps(steps), start(Time::clock::now()),
      nextDrawing(wanted && isatty(STDERR_FILENO) ? start + drawingPeriod
                                                  : Time::max()) {}

ProgressBar::~ProgressBar() {
  if (drawn)
    std::fputs("\r\033[K", stderr);
}

void ProgressBar::draw(int64_t done, Time now) {
  constexpr int width = 30;
  double fraction = static_cast<double>(done) / static_cast<double>(steps);
  double seconds = std::chrono::duration<double>(now - start).count();
  std::string bar(static_cast<size_t>(fraction * width), '#');
  std::fprintf(stderr,
               "\r[%-*s] step %" PRId64 " of %" PRId64 ", %.0f s left\033[K",
               width, bar.c_str(), done, steps, seconds / fraction - seconds);
  drawn = true;
  nextDrawing = now + drawingPeriod;
}

} // namespace dagplan
