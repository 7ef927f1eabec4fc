// Refuses plan IR from a file if a pass has not run on it, or if it was lowered
// for another target.

#include "CheckEmittable.h"

#include "dagplan/Dialect/Plan/PlanOps.h"

using namespace mlir;

namespace dagplan {
namespace {

LogicalResult checkRank(plan::RankOp rank, bool isGpu) {
  if (!rank.getArenaBytes())
    return rank.emitError("dagplan-allocate has not run on this rank");
  WalkResult result = rank.getBody()->walk([&](Operation *op) -> WalkResult {
    if (isa<plan::SendOp, plan::RecvOp>(op))
      return op->emitError("dagplan-plan-transfers has not run on this rank");
    if (!isa<plan::PlanDialect>(op->getDialect()) || isa<plan::RankOp>(op))
      return op->emitOpError("cannot stand here in a plan");
    auto launch = dyn_cast<plan::LaunchOp>(op);
    if (!launch || isa<plan::ExternKernelAttr>(launch.getKernel()) ||
        plan::runsOnDevice(launch.getKernel()) == isGpu)
      return WalkResult::advance();
    return op->emitError("this launch needs --target ")
           << (isGpu ? codegen::cpuTargetName : codegen::gpuTargetName);
  });
  return failure(result.wasInterrupted());
}

} // namespace

LogicalResult checkEmittable(ModuleOp module, const PlanOptions &options) {
  if (plan::apartWorldSize(module) > 0 && !plan::summaryMark.of(module))
    return emitError(module.getLoc(),
                     "the IR of a rank planned apart lacks its summary");
  for (Operation &op : module) {
    auto rank = dyn_cast<plan::RankOp>(op);
    if (!rank)
      return op.emitOpError("is no plan.rank; run dagplan-pipeline first");
    if (failed(checkRank(rank, options.target == TargetKind::Gpu)))
      return failure();
  }
  return success();
}

} // namespace dagplan
