#include "dagplan/Compiler/Pipeline/Pipeline.h"

#include "dagplan/Compiler/Conversion/DagToPlan/Passes.h"
#include "dagplan/Compiler/Target/Target.h"
#include "dagplan/Compiler/Transforms/Checkpoint/Passes.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Compiler/Transforms/Graph/Passes.h"
#include "dagplan/Compiler/Transforms/Memory/Passes.h"
#include "dagplan/Compiler/Transforms/Placement/Passes.h"
#include "dagplan/Compiler/Transforms/Transfers/Passes.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Spelling.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using llvm::cl::desc;
using llvm::cl::init;

namespace dagplan {
namespace {

const PlanOptions defaults;

void expectOneOf(const char *option, const std::string &value,
                 std::initializer_list<StringRef> choices) {
  if (!llvm::is_contained(choices, value))
    fail(option, " must be one of ", llvm::join(choices, ", "), ", not '",
         value, "'", didYouMean(value, choices));
}

/// Those of `dagplan plan` that reach a pass.
struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> strategy{*this, "strategy", desc("auto, mpms or none"),
                               init(defaults.strategy)};
  Option<std::string> partition{*this, "partition", desc("overlap or pytato"),
                                init(defaults.partition)};
  Option<std::string> target{*this, "target",
                             desc("As `dagplan plan --target`, but not none"),
                             init(defaults.target)};
  Option<std::string> math{*this, "math", desc("exact or fast"),
                           init(defaults.math)};
  Option<std::string> cpu{*this, "cpu",
                          desc("The processor whose vectors to use")};
  Option<int64_t> vectorBytes{*this, "vector-bytes",
                              desc("Without a cpu: 16, 32 or 64"), init(32)};
  Option<std::string> gpuArch{*this, "gpu-arch",
                              desc("The architecture of the GPUs"),
                              init(defaults.gpuArch)};
  ListOption<int64_t> devices{*this, "devices",
                              desc("The grid of a rank's GPUs")};
  Option<int64_t> pageBytes{*this, "page-bytes", desc("Of a GPU's page"),
                            init(defaults.pageBytes)};
  Option<int64_t> coalesceBytes{*this, "coalesce-bytes",
                                desc("The most bytes of a combined message"),
                                init(defaults.coalesceBytes)};
  Option<int64_t> relayFanout{*this, "relay-fanout",
                              desc("The degree of a tree of relays"), init(0)};
  Option<int64_t> checkpointBudget{*this, "checkpoint-budget",
                                   desc("The most snapshot memory"), init(0)};
  Option<bool> statistics{*this, "statistics",
                          desc("Count the ops after each phase"), init(false)};

  /// Throws an Error for a bad value.
  std::vector<Phase> phases() const {
    expectOneOf("strategy", strategy, {"auto", "mpms", "none"});
    expectOneOf("partition", partition, {"overlap", "pytato"});
    expectOneOf("target", target,
                {codegen::cpuTargetName, codegen::gpuTargetName});
    expectOneOf("math", math, {"exact", "fast"});
    if (std::min({coalesceBytes.getValue(), relayFanout.getValue(),
                  checkpointBudget.getValue()}) < 0)
      fail("coalesce-bytes, relay-fanout and checkpoint-budget cannot be "
           "negative");
    if (target != codegen::gpuTargetName && llvm::product_of(devices) > 1)
      fail("devices needs target=", codegen::gpuTargetName);
    PlanOptions plan{.strategy = strategy,
                     .partition = partition,
                     .target = target,
                     .math = math,
                     .checkpointBudget = checkpointBudget,
                     .coalesceBytes = coalesceBytes,
                     .relayFanout = relayFanout,
                     .gpuArch = gpuArch,
                     .pageBytes = pageBytes};
    if (!devices.empty())
      plan.devices.assign(devices.begin(), devices.end());
    if (!cpu.empty())
      plan.cpu = cpu;
    codegen::Machine machine =
        codegen::createTarget(plan.targetSpec())->machine();
    if (cpu.empty() && !machine.gpu)
      machine = codegen::typicalCpu(vectorBytes);
    return planningPhases(plan, machine);
  }
};

/// A pipeline of the phase `only`, or of all if that is empty.
void registerPhases(const std::string &name, const std::string &description,
                    const std::string &only) {
  registerPassPipeline(
      name, description,
      [only](OpPassManager &passes, StringRef text,
             function_ref<LogicalResult(const Twine &)> refuse) {
        PipelineOptions options;
        if (failed(options.parseFromString(text)))
          return failure();
        try {
          for (const Phase &phase : options.phases()) {
            if (!only.empty() && phase.name != only)
              continue;
            phase.addPasses(passes);
            if (options.statistics)
              passes.addPass(createPrintStatistics({phase.name}));
          }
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
  registerPhases("dagplan-pipeline", "All passes of `dagplan plan`", "");
  for (const Phase &phase : planningPhases(defaults, codegen::typicalCpu()))
    registerPhases(concat("dagplan-", phase.name, "-phase"),
                   "One phase of `dagplan plan`", phase.name);
}

} // namespace dagplan
