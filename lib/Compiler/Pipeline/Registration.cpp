// Makes the passes and pipelines available to dagplan-opt and the plugin.

#include "dagplan/Compiler/Pipeline/Pipeline.h"

#include "Limits.h"
#include "dagplan/Compiler/Conversion/DagToPlan/Passes.h"
#include "dagplan/Compiler/Transforms/Checkpoint/Passes.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Compiler/Transforms/Graph/Passes.h"
#include "dagplan/Compiler/Transforms/Memory/Passes.h"
#include "dagplan/Compiler/Transforms/Placement/Passes.h"
#include "dagplan/Compiler/Transforms/Transfers/Passes.h"
#include "dagplan/Support/Fail.h"

#include <deque>

using namespace mlir;
using llvm::cl::desc;
using llvm::cl::init;

namespace dagplan {
namespace {

/// Declares every row of the table of options to MLIR, and adds two options
/// that only a registered pipeline has.
class PipelineOptions : public PassPipelineOptions<PipelineOptions> {
public:
  PipelineOptions() {
    for (const PlanOption &row : optionTable())
      if (row.kind == PlanOption::Kind::Flag)
        flags.emplace_back(*this, row.name, desc(row.help));
      else if (row.kind == PlanOption::Kind::Texts)
        lists.emplace_back(*this, row.name, desc(row.help));
      else
        texts.emplace_back(*this, row.name, desc(row.help));
  }

  /// Throws an Error for a bad value.
  PlanOptions planOptions() const {
    PlanOptions options;
    auto set = [&](StringRef name, const OptionValue &value) {
      findOption(name, OptionScope::Apart).set(options, value);
    };
    for (const auto &flag : flags)
      if (flag.hasValue())
        set(flag.ArgStr, flag.getValue());
    for (const auto &text : texts)
      if (text.hasValue())
        set(text.ArgStr, text.getValue());
    for (const auto &list : lists)
      for (const std::string &text : list)
        set(list.ArgStr, text);
    return options;
  }

  /// Without the option `cpu`, the result does not depend on this computer.
  codegen::Machine machine(const PlanOptions &options) const {
    codegen::Machine machine = createTarget(options)->machine();
    bool namesCpu = llvm::any_of(texts, [](const auto &text) {
      return text.ArgStr == "cpu" && text.hasValue();
    });
    return namesCpu || machine.gpu ? machine : codegen::typicalCpu(vectorBytes);
  }

  Option<int64_t> vectorBytes{*this, "vector-bytes",
                              desc("Without a cpu: 16, 32 or 64"), init(32)};
  Option<bool> statistics{*this, "statistics",
                          desc("Count the ops after each phase"), init(false)};

private:
  // MLIR keeps the address of each option, and a deque never moves them.
  std::deque<Option<bool>> flags;
  std::deque<Option<std::string>> texts;
  std::deque<ListOption<std::string>> lists;
};

/// Adds the phase `only`, or else the whole pipeline. Throws an Error.
void addRegistered(OpPassManager &passes, const PipelineOptions &given,
                   std::optional<Phase> only) {
  PlanOptions options = given.planOptions();
  codegen::Machine machine = given.machine(options);
  auto afterPhase = [counts = given.statistics.getValue()](
                        OpPassManager &manager, Phase phase) {
    if (counts)
      manager.addPass(createPrintStatistics({phaseName(phase)}));
  };
  if (!only) {
    addPipeline(passes, options, machine, afterPhase);
    // `dagplan plan` makes these checks later, to cover its compiled kernels.
    passes.addPass(transfers::createVerifyPlan());
    return;
  }
  if (options.memoryBudget || options.maxKernels || options.noExtern)
    fail("memory-budget, max-kernels and no-extern need dagplan-pipeline");
  addPhase(passes, *only, options, machine);
  afterPhase(passes, *only);
}

void registerPipeline(const std::string &name, const std::string &description,
                      std::optional<Phase> only) {
  registerPassPipeline(
      name, description,
      [only](OpPassManager &passes, StringRef text,
             function_ref<LogicalResult(const Twine &)> refuse) {
        PipelineOptions options;
        if (failed(options.parseFromString(text)))
          return failure();
        try {
          addRegistered(passes, options, only);
        } catch (const Error &error) {
          return refuse(error.what());
        }
        return success();
      },
      [](function_ref<void(const detail::PassOptions &)> describe) {
        describe(PipelineOptions());
      });
}

} // namespace

void registerPasses() {
  registerGraphPasses();
  fusion::registerFusionPasses();
  conversion::registerDagToPlanPasses();
  memory::registerMemoryPasses();
  transfers::registerTransfersPasses();
  placement::registerPlacementPasses();
  checkpoint::registerCheckpointPasses();
  registerPipelinePasses();
  registerPipeline("dagplan-pipeline", "All passes of `dagplan plan`", {});
  for (Phase phase : phasesUpTo())
    registerPipeline(concat("dagplan-", phaseName(phase), "-phase"),
                     "One phase of `dagplan plan`", phase);
}

} // namespace dagplan
