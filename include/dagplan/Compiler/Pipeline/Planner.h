#pragma once

#include "dagplan/Compiler/Pipeline/Options.h"
#include "dagplan/Compiler/Pipeline/PlacementReport.h"
#include "dagplan/Compiler/Pipeline/StepFigures.h"
#include "dagplan/Format/Checkpoint.h"
#include "dagplan/Format/RankMap/Facts.h"
#include "dagplan/Format/Transfer.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

#include <chrono>
#include <filesystem>

namespace dagplan {

struct RankReport : StepFigures {
  /// A peer and a tag.
  using Message = std::pair<int64_t, llvm::json::Value>;
  struct Part {
    std::vector<Message> recvs, sends;
  };

  int64_t rank = 0;
  std::vector<Part> parts;
  /// Those that it sends, each with the reason for its layout and fill.
  std::vector<std::pair<format::Transfer, std::string>> transfers;
  /// With the scratch of one thread.
  int64_t arenaBytes = 0, maxLiveBytes = 0;
  int64_t scratchBytes = 0;
  /// With several devices.
  std::optional<PlacementReport> placement;
};

class PhaseClock {
public:
  /// Charges the time since the last call to `phase`.
  void finish(const std::string &phase);
  const std::vector<std::pair<std::string, double>> &seconds() const {
    return phases;
  }

private:
  std::chrono::steady_clock::time_point last = std::chrono::steady_clock::now();
  std::vector<std::pair<std::string, double>> phases;
};

struct PlanReport {
  /// The processor, or the architecture of the GPU.
  std::string cpu;
  int64_t distinctKernels = 0;
  std::vector<RankReport> ranks;
  /// Those that the plan itself records.
  RankFacts planFacts{};
  format::JobCheckpoint checkpoint;
};

/// Is told of each phase before it runs. A memory budget can repeat them all.
using PhaseObserver = llvm::function_ref<void(llvm::StringRef phase)>;

/// Turns an imported graph into a plan in the empty `folder`. A pass that fails
/// gives a diagnostic and failure; any other fault throws an Error.
mlir::FailureOr<PlanReport> planGraph(mlir::ModuleOp module,
                                      const PlanOptions &options,
                                      const std::filesystem::path &folder,
                                      PhaseClock &clock,
                                      PhaseObserver observe = nullptr);

/// The plan's facts and the ranks' figures.
RankFacts factsOf(const PlanReport &report);

/// The rest of `planGraph`, for IR that the pipeline has made elsewhere.
mlir::LogicalResult emitPlan(mlir::ModuleOp module, const PlanOptions &options,
                             const std::filesystem::path &folder);

/// What `dagplan plan --json` prints.
void printJson(llvm::raw_ostream &stream, const PlanReport &report,
               const PhaseClock &clock);

} // namespace dagplan
