#include "dagplan/Compiler/Pipeline/Pipeline.h"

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

} // namespace

LogicalResult Phase::run(ModuleOp module) const {
  // The importer has verified the input, and verifyPlan checks the result.
  PassManager passes(module.getContext());
  passes.enableVerifier(false);
  addPasses(passes);
  return passes.run(module);
}

std::vector<Phase> planningPhases(const PlanOptions &options,
                                  const codegen::Machine &machine,
                                  double storeCost) {
  MaterializeStrategy strategy = options.strategy == Strategy::Mpms
                                     ? MaterializeStrategy::Mpms
                                     : MaterializeStrategy::None;
  PartitionMode mode = options.partition == Partitioning::Pytato ? PartitionMode::Pytato
                                                     : PartitionMode::Overlap;
  bool fastMath = options.math == MathMode::Fast;
  SmallVector<int64_t> grid = llvm::to_vector(options.devices);
  return {
      // Stored nodes and message batches are defined on the graph as written.
      {"analyze",
       [=](OpPassManager &passes) {
         passes.addPass(placement::createResolvePlacements({grid}));
         passes.addPass(createMaterializePass({strategy}));
         passes.addPass(transfers::createResolveLayouts());
         passes.addPass(createInlineCallsPass());
         passes.addPass(createLevelling(options));
         passes.addPass(checkpoint::createTraceStates(
             {targetName(options.target), options.checkpointBudget.value_or(0)}));
       }},
      {"simplify",
       [=](OpPassManager &passes) {
         OpPassManager &ranks = passes.nest<dag::RankOp>();
         ranks.addPass(fusion::createLowerEinsums());
         ranks.addPass(fusion::createLowerToMaps());
         ranks.addPass(fusion::createSimplify({fastMath, machine.hasFma}));
         ranks.addPass(fusion::createFoldMatrices());
       }},
      {"gathers",
       [](OpPassManager &passes) {
         passes.addNestedPass<dag::RankOp>(fusion::createComposeGathers());
       }},
      {"inline",
       [=](OpPassManager &passes) {
         OpPassManager &ranks = passes.nest<dag::RankOp>();
         ranks.addPass(transfers::createTileMessages());
         ranks.addPass(fusion::createSplitMaps());
         ranks.addPass(fusion::createSkipZeros({fastMath}));
         ranks.addPass(fusion::createSplitReductions(machine));
         ranks.addPass(fusion::createInlineMaps(machine, storeCost));
         if (!machine.gpu)
           ranks.addPass(fusion::createBlockProducts(machine));
       }},
      {"partition",
       [=](OpPassManager &passes) {
         passes.addPass(createPartitionPass({mode}));
         passes.addNestedPass<dag::RankOp>(
             fusion::createFormGroups(machine, storeCost));
       }},
      {"lower",
       [=](OpPassManager &passes) {
         passes.addPass(conversion::createLowerToPlan(machine, fastMath));
         passes.addPass(transfers::createPlanTransfers(
             {options.coalesceBytes, options.relayFanout.value_or(0),
              machine.gpu.has_value()}));
       }},
      {"place",
       [=](OpPassManager &passes) {
         if (llvm::any_of(grid, [](int64_t extent) { return extent > 1; }))
           passes.addNestedPass<plan::RankOp>(
               placement::createPlace({grid, options.pageBytes}));
       }},
      {"allocate",
       [](OpPassManager &passes) {
         passes.addNestedPass<plan::RankOp>(memory::createAllocate());
         memory::addFinishingPasses(passes.nest<plan::RankOp>());
         passes.addPass(checkpoint::createDeriveCheckpoint());
       }},
  };
}

} // namespace dagplan
