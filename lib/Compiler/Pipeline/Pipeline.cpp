// Says which passes each phase runs, and puts the phases together.

#include "dagplan/Compiler/Pipeline/Pipeline.h"

#include "Limits.h"
#include "dagplan/Compiler/Conversion/DagToPlan/Passes.h"
#include "dagplan/Compiler/Transforms/Checkpoint/Passes.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Compiler/Transforms/Graph/Passes.h"
#include "dagplan/Compiler/Transforms/Memory/Passes.h"
#include "dagplan/Compiler/Transforms/Placement/Passes.h"
#include "dagplan/Compiler/Transforms/Transfers/Passes.h"

using namespace mlir;

namespace dagplan {
namespace {

std::unique_ptr<Pass> createLevelling(const PlanOptions &options) {
  if (!options.apart)
    return createMatchMessagesPass();
  if (options.levelWithPeers)
    return transfers::createLevelWithPeers(options.levelWithPeers);
  return transfers::createLevelApart({llvm::to_vector(options.summaries)});
}

class ObservePass : public PassWrapper<ObservePass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ObservePass)

  ObservePass(PhaseObserver observer, Phase phase)
      : observer(std::move(observer)), phase(phase) {}

  void runOnOperation() override {
    observer(getOperation(), phase);
    markAllAnalysesPreserved();
  }

private:
  PhaseObserver observer;
  Phase phase;
};

} // namespace

const char *phaseName(Phase phase) {
  constexpr std::array names{"analyze",   "simplify", "gathers", "inline",
                             "partition", "lower",    "place",   "allocate"};
  static_assert(names.size() == size_t(Phase::Allocate) + 1);
  return names[size_t(phase)];
}

void addPhase(OpPassManager &passes, Phase phase, const PlanOptions &options,
              const codegen::Machine &machine, double storeCost) {
  auto addToRanks = [&](std::unique_ptr<Pass> pass) {
    passes.addNestedPass<dag::RankOp>(std::move(pass));
  };
  bool fastMath = options.math == MathMode::Fast;
  bool earlyTiles = options.partition != Partitioning::Pytato && !machine.gpu;
  SmallVector<int64_t> grid = llvm::to_vector(options.devices);
  switch (phase) {
  case Phase::Analyze:
    // Stored nodes and message batches are defined on the graph as written, so
    // this phase comes before any rewriting.
    passes.addPass(placement::createResolvePlacements({grid}));
    passes.addPass(createMaterializePass({options.strategy == Strategy::Mpms
                                              ? MaterializeStrategy::Mpms
                                              : MaterializeStrategy::None}));
    passes.addPass(transfers::createResolveLayouts());
    passes.addPass(createInlineCallsPass());
    passes.addPass(createLevelling(options));
    passes.addPass(checkpoint::createTraceStates(
        {targetName(options.target), options.checkpointBudget.value_or(0)}));
    return;
  case Phase::Simplify:
    addToRanks(fusion::createLowerEinsums());
    addToRanks(fusion::createLowerToMaps({fastMath, !machine.gpu}));
    addToRanks(fusion::createSimplify({fastMath, machine.hasFma}));
    addToRanks(fusion::createFoldMatrices({fastMath, !machine.gpu}));
    return;
  case Phase::Gathers:
    addToRanks(fusion::createComposeGathers());
    if (!machine.gpu)
      addToRanks(fusion::createSinkGathers());
    return;
  case Phase::Inline:
    addToRanks(transfers::createTileMessages());
    addToRanks(fusion::createSplitMaps());
    addToRanks(fusion::createSkipZeros({fastMath}));
    addToRanks(fusion::createSplitReductions(machine));
    addToRanks(fusion::createInlineMaps(machine, storeCost));
    if (!machine.gpu)
      addToRanks(fusion::createBlockProducts(machine));
    addToRanks(fusion::createShrinkConstants());
    return;
  case Phase::Partition:
    passes.addPass(createPartitionPass(
        {options.partition == Partitioning::Pytato ? PartitionMode::Pytato
                                                   : PartitionMode::Overlap}));
    addToRanks(fusion::createFormGroups(machine, storeCost, earlyTiles));
    // All arrays of a wavefront are live at once, which a tight budget may not
    // allow.
    if (!machine.gpu && storeCost == 1)
      addToRanks(conversion::createFormWavefronts(machine));
    return;
  case Phase::Lower:
    passes.addPass(
        conversion::createLowerToPlan(machine, fastMath, earlyTiles));
    passes.addPass(transfers::createPlanTransfers(
        {options.coalesceBytes, options.relayFanout.value_or(0),
         machine.gpu.has_value()}));
    return;
  case Phase::Place:
    if (llvm::product_of(grid) > 1)
      passes.addNestedPass<plan::RankOp>(
          placement::createPlace({grid, options.pageBytes}));
    return;
  case Phase::Allocate:
    passes.addNestedPass<plan::RankOp>(memory::createAllocate());
    memory::addFinishingPasses(passes.nest<plan::RankOp>());
    passes.addPass(checkpoint::createDeriveCheckpoint());
    return;
  }
}

void addPipeline(OpPassManager &passes, const PlanOptions &options,
                 const codegen::Machine &machine, const PhaseHook &afterPhase) {
  // The budget's pass keeps this function, so it captures by value.
  auto addPhases = [=](OpPassManager &manager, double storeCost) {
    for (Phase phase : phasesUpTo()) {
      addPhase(manager, phase, options, machine, storeCost);
      afterPhase(manager, phase);
    }
  };
  if (options.noExtern)
    passes.addPass(createRefuseExtern());
  if (options.memoryBudget)
    passes.addPass(createMeetMemoryBudget(*options.memoryBudget, addPhases));
  else
    addPhases(passes, 1);
  if (options.maxKernels)
    passes.addPass(createLimitKernels({*options.maxKernels}));
}

PhaseHook observePhases(const PhaseObserver &observer) {
  return [observer](OpPassManager &passes, Phase phase) {
    passes.addPass(std::make_unique<ObservePass>(observer, phase));
  };
}

LogicalResult runPasses(ModuleOp module,
                        function_ref<void(OpPassManager &)> addPasses) {
  PassManager passes(module.getContext());
#ifdef NDEBUG
  // The importer verifies the input, and verifyPlan checks the result.
  passes.enableVerifier(false);
#endif
  addPasses(passes);
  return passes.run(module);
}

} // namespace dagplan
