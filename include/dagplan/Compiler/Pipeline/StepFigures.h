// Holds the figures of a rank's step that both `plan` and `explain` report.

#pragma once

#include "dagplan/Format/Plan.h"

namespace dagplan {

struct StepFigures {
  int64_t groups = 0, launches = 0, distinctKernels = 0;
  int64_t flops = 0, trafficBytes = 0;
  int64_t inputBytes = 0, outputBytes = 0, constantBytes = 0;

  void measure(const format::RankPlan &rank);
};

} // namespace dagplan
