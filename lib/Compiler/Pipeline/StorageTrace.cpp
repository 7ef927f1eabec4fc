// Records why a node has no storage by noting, before each phase that removes
// ops, which nodes still have one.

#include "dagplan/Compiler/Pipeline/StorageTrace.h"

#include "dagplan/Dialect/Dag/Groups.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

using namespace mlir;

namespace dagplan {
namespace {

using Choices = std::map<std::string, StorageChoice>;

void raiseLevel(Choices &choices, Location location, StorageChoice choice) {
  auto found = choices.find(dag::nodeId(location).str());
  if (found != choices.end() && choice.level > found->second.level)
    found->second = std::move(choice);
}

/// Tells whether `op` holds its node's value. The mask of a bounds check does
/// not, although it has that node's id.
bool holdsValue(Operation &op) {
  if (op.getNumResults() != 1 || isa<dag::GroupOp>(op) ||
      dag::hasNamedResults(&op))
    return false;
  SmallVector<OpOperand *> uses = dag::usesByNodes(op.getResult(0));
  return uses.size() != 1 || !isa<dag::CheckOp>(uses[0]->getOwner());
}

/// If a node has several ops, one that must be in memory decides its storage.
void chooseFor(Operation &op, Choices &choices) {
  if (dag::materializedMark.of(&op) && !isa<dag::ConstantOp>(op))
    choices[dag::nodeId(op.getLoc()).str()] = storageChoiceFor(op);
  else
    raiseLevel(choices, op.getLoc(), storageChoiceFor(op));
}

/// Gives `choice` to each node that still has an op. The choice is final for
/// the nodes that the next phase removes, and is replaced for the others.
void markPresent(ModuleOp module, StorageReport &report,
                 const StorageChoice &choice) {
  for (auto rank : module.getOps<dag::RankOp>())
    rank.getBody()->walk([&](Operation *op) {
      if (holdsValue(*op))
        report[rank.getRank()][dag::nodeId(op->getLoc()).str()] = choice;
    });
}

void nameOps(ModuleOp module) {
  int64_t count = 0;
  module.walk([&](Operation *op) {
    if (!isa_and_present<dag::RankOp, dag::FunctionOp>(op->getParentOp()) ||
        isa<dag::OutputsOp>(op) || !dag::nodeId(op->getLoc()).empty())
      return;
    op->setLoc(dag::nodeLocation("_" + std::to_string(count++), op->getLoc()));
  });
}

void markGrouped(ModuleOp module, StorageReport &report) {
  markPresent(module, report, {StorageLevel::Removed, "unused"});
  for (auto rank : module.getOps<dag::RankOp>())
    rank.getBody()->walk([&](Operation *op) {
      if (holdsValue(*op))
        chooseFor(*op, report[rank.getRank()]);
    });
}

/// Only lowering decides which values of a group pass from kernel to kernel.
void markTiles(ModuleOp module, StorageReport &report) {
  for (auto rank : module.getOps<plan::RankOp>())
    rank.walk([&](plan::LaunchOp launch) {
      if (isa<plan::LoopKernelAttr>(launch.getKernel()))
        for (Value buffer : launch.getWrites())
          if (llvm::none_of(buffer.getUsers(), llvm::IsaPred<plan::CheckOp>))
            raiseLevel(
                report[rank.getRank()], buffer.getLoc(),
                {StorageLevel::Tile, "a later kernel of its group reads it"});
    });
}

} // namespace

StorageReport startStorageTrace(ModuleOp module) {
  nameOps(module);
  StorageReport report;
  for (auto rank : module.getOps<dag::RankOp>())
    report.try_emplace(rank.getRank());
  markPresent(module, report, {StorageLevel::Removed, "its call is inlined"});
  return report;
}

void traceStorage(ModuleOp module, Phase finished, StorageReport &report) {
  switch (finished) {
  case Phase::Analyze:
    return markPresent(
        module, report,
        {StorageLevel::Removed,
         "unused, known at plan time, or equal to another node"});
  case Phase::Simplify:
    return markPresent(
        module, report,
        {StorageLevel::Inlined, "composed into the gathers that read it"});
  case Phase::Gathers:
    return markPresent(module, report,
                       {StorageLevel::Inlined,
                        "cheaper to compute where it is read than to store"});
  case Phase::Partition:
    return markGrouped(module, report);
  case Phase::Lower:
    return markTiles(module, report);
  default:
    return;
  }
}

FailureOr<StorageReport> explainStorage(ModuleOp module,
                                        const PlanOptions &options) {
  StorageReport report = startStorageTrace(module);
  std::unique_ptr<codegen::Target> target = createTarget(options);
  PhaseHook trace = observePhases([&](ModuleOp current, Phase phase) {
    traceStorage(current, phase, report);
  });
  if (failed(runPasses(module, [&](OpPassManager &passes) {
        for (Phase phase : phasesUpTo(Phase::Lower)) {
          addPhase(passes, phase, options, target->machine());
          trace(passes, phase);
        }
      })))
    return failure();
  return report;
}

} // namespace dagplan
