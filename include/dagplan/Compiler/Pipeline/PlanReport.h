// Holds what `dagplan plan` reports about the plan that it has made.

#pragma once

#include "dagplan/Compiler/Pipeline/PlacementReport.h"
#include "dagplan/Compiler/Pipeline/StepFigures.h"
#include "dagplan/Format/RankMap/Facts.h"
#include "dagplan/Support/Clock.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringRef.h"

namespace dagplan {

struct RankReport : StepFigures {
  /// Each receive and send of a part is given by its peer and its tag.
  struct Part {
    std::vector<std::pair<int64_t, Tag>> recvs, sends;
  };

  int64_t rank = 0;
  std::vector<Part> parts;
  /// The transfers that the rank sends, each with the reason for its staging.
  std::vector<std::pair<format::Transfer, std::string>> transfers;
  /// `arenaBytes` includes `scratchBytes`, the tile scratch of one thread.
  int64_t arenaBytes = 0, maxLiveBytes = 0, scratchBytes = 0;
  /// This is set only if the rank has several devices.
  std::optional<PlacementReport> placement;
};

struct PlanReport {
  /// The name of the processor, or the architecture of the GPU.
  std::string cpu;
  int64_t distinctKernels = 0;
  std::vector<RankReport> ranks;
  /// The facts that the plan itself records.
  RankFacts planFacts{};
  format::JobCheckpoint checkpoint;
};

/// Adds up the time of each phase, and of the work before and after them.
class PhaseClock {
public:
  /// Charges the time since the last call to `name`, which must be a literal.
  void finish(llvm::StringRef name);
  const auto &seconds() const { return phases; }

private:
  Clock::time_point last = Clock::now();
  llvm::MapVector<llvm::StringRef, double> phases;
};

/// Returns the plan's facts together with the figures of its ranks.
RankFacts factsOf(const PlanReport &report);

/// Returns the line that `dagplan plan --json` prints.
std::string printJson(const PlanReport &report, const PhaseClock &clock);

} // namespace dagplan
