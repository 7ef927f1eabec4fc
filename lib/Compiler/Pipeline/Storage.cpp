#include "dagplan/Compiler/Pipeline/Storage.h"

#include "dagplan/Compiler/Pipeline/Pipeline.h"
#include "dagplan/Compiler/Target/Target.h"
#include "dagplan/Dialect/Dag/Groups.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

using namespace mlir;

namespace dagplan {
namespace {

using Choices = std::map<std::string, StorageChoice>;

/// What explains a node that a phase leaves no op of.
const std::map<std::string, StorageChoice> &reasonsForLeaving() {
  static const std::map<std::string, StorageChoice> reasons{
      {"analyze", {StorageLevel::Removed, "its call is inlined"}},
      {"simplify",
       {StorageLevel::Removed,
        "unused, known at plan time, or equal to another node"}},
      {"gathers",
       {StorageLevel::Inlined, "composed into the gathers that read it"}},
      {"inline",
       {StorageLevel::Inlined,
        "cheaper to compute where it is read than to store"}}};
  return reasons;
}

void raise(Choices &choices, Location location, StorageChoice choice) {
  auto found = choices.find(dag::nodeId(location).str());
  if (found != choices.end() && choice.level > found->second.level)
    found->second = std::move(choice);
}

/// The mask of a bounds check has its node's id, but is not its value.
bool holdsValue(Operation &op) {
  if (op.getNumResults() != 1 || isa<dag::GroupOp>(op) ||
      dag::hasNamedResults(&op))
    return false;
  SmallVector<OpOperand *> uses = dag::usesByNodes(op.getResult(0));
  return uses.size() != 1 || !isa<dag::CheckOp>(uses[0]->getOwner());
}

/// Of a node's several ops, the one that must be in memory speaks for it.
void chooseFor(Operation &op, Choices &choices) {
  if (dag::materializedMark.of(&op) && !isa<dag::ConstantOp>(op))
    choices[dag::nodeId(op.getLoc()).str()] = storageChoiceFor(op);
  else
    raise(choices, op.getLoc(), storageChoiceFor(op));
}

/// Each node that still has an op gets `choice`, until a later phase says more.
void markPresent(ModuleOp module, StorageReport &report,
                 const StorageChoice &choice) {
  for (auto rank : module.getOps<dag::RankOp>())
    rank.getBody()->walk([&](Operation *op) {
      if (holdsValue(*op))
        report[rank.getRank()][dag::nodeId(op->getLoc()).str()] = choice;
    });
}

} // namespace

void nameOps(ModuleOp module) {
  int64_t count = 0;
  module.walk([&](Operation *op) {
    if (!isa_and_present<dag::RankOp, dag::FunctionOp>(op->getParentOp()) ||
        isa<dag::OutputsOp>(op) || !dag::nodeId(op->getLoc()).empty())
      return;
    op->setLoc(dag::nodeLocation("_" + std::to_string(count++), op->getLoc()));
  });
}

void traceStorage(StringRef phase, ModuleOp module, StorageReport &report) {
  if (phase == "analyze") {
    report.clear();
    for (auto rank : module.getOps<dag::RankOp>())
      report[rank.getRank()];
  }
  if (auto reason = reasonsForLeaving().find(phase.str());
      reason != reasonsForLeaving().end())
    markPresent(module, report, reason->second);
  if (phase == "lower") {
    markPresent(module, report, {StorageLevel::Removed, "unused"});
    for (auto rank : module.getOps<dag::RankOp>())
      rank.getBody()->walk([&](Operation *op) {
        if (holdsValue(*op))
          chooseFor(*op, report[rank.getRank()]);
      });
  }
  if (phase != "place")
    return;
  for (auto rank : module.getOps<plan::RankOp>())
    rank.walk([&](plan::LaunchOp launch) {
      if (isa<plan::LoopKernelAttr>(launch.getKernel()))
        for (Value buffer : launch.getWrites())
          if (llvm::none_of(buffer.getUsers(), llvm::IsaPred<plan::CheckOp>))
            raise(report[rank.getRank()], buffer.getLoc(),
                  {StorageLevel::Tile, "a later kernel of its group reads it"});
    });
}

FailureOr<StorageReport> explainStorage(ModuleOp module,
                                        const PlanOptions &options) {
  nameOps(module);
  StorageReport report;
  auto target = createTarget(options);
  for (const Phase &phase : planningPhases(options, target->machine())) {
    traceStorage(phase.name, module, report);
    if (phase.name == "place")
      break;
    if (failed(phase.run(module)))
      return failure();
  }
  return report;
}

} // namespace dagplan
