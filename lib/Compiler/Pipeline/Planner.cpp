// Runs the pipeline, turns its result into files, and gathers the report.

#include "dagplan/Compiler/Pipeline/Planner.h"

#include "CheckEmittable.h"
#include "KeepGraph.h"
#include "Limits.h"
#include "dagplan/Compiler/Analysis/Messages.h"
#include "dagplan/Compiler/Emit/Emit.h"
#include "dagplan/Compiler/Target/Compile.h"
#include "dagplan/Compiler/Transforms/Memory/Passes.h"
#include "dagplan/Format/PlanFacts.h"
#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Verify/Verify.h"

#include "llvm/Support/FormatVariadic.h"

#include <cassert>
#include <map>

using namespace mlir;

namespace dagplan {
namespace {

/// Only the dag dialect has parts, so this must run before the rank is lowered.
std::vector<RankReport::Part> partsOf(dag::RankOp rank) {
  std::map<int64_t, RankReport::Part> parts;
  for (Operation &op : rank.getBody()->without_terminator()) {
    RankReport::Part &part =
        parts[cast<IntegerAttr>(dag::partMark.of(&op)).getInt()];
    if (auto recv = dyn_cast<dag::RecvOp>(op))
      part.recvs.emplace_back(recv.getSource(), toTag(recv.getTag()));
    if (auto send = dyn_cast<dag::SendOp>(op))
      part.sends.emplace_back(send.getDest(), toTag(send.getTag()));
  }
  if (parts.empty())
    parts[0] = {};
  auto inOrder = llvm::make_second_range(parts);
  return {inOrder.begin(), inOrder.end()};
}

void listTransfers(RankReport &report, plan::RankOp rank) {
  for (auto message : rank.getOps<plan::MessageOp>())
    if (message.sends())
      for (auto [record, reason] : llvm::zip_equal(
               message.getRecords().getAsRange<plan::TransferAttr>(),
               message.getReasonsAttr().getAsValueRange<StringAttr>()))
        report.transfers.emplace_back(record.toRecord(), reason);
}

void compile(plan::Translation &translation, const codegen::Target &target,
             const PlanOptions &options, const std::filesystem::path &folder) {
  translation.plan.target = targetName(options.target);
  if (options.target != TargetKind::None)
    codegen::compileKernels(translation.kernels, target, !options.noCache,
                            folder, translation.plan);
}

void write(plan::Translation &translation,
           const std::filesystem::path &folder) {
  emit::writeConstants(translation, folder);
  format::verifyPlan(translation.plan);
  format::writePlan(translation.plan, folder);
  emit::writeNotes(translation, folder);
}

} // namespace

FailureOr<PlanReport> planGraph(ModuleOp module, const PlanOptions &options,
                                const std::filesystem::path &folder,
                                PhaseClock &clock,
                                const PhaseObserver &observer) {
  std::unique_ptr<codegen::Target> target = createTarget(options);
  PlanReport report{target->machine().name};
  if (options.withGraph && failed(keepGraph(module, folder)))
    return failure();
  auto observe = [&](ModuleOp current, Phase phase) {
    if (observer)
      observer(current, phase);
    if (phase == Phase::Partition) {
      report.ranks.clear();
      for (auto rank : current.getOps<dag::RankOp>())
        report.ranks.emplace_back().parts = partsOf(rank);
    }
    clock.finish(phaseName(phase));
  };
  if (failed(runPasses(module, [&](OpPassManager &passes) {
        addPipeline(passes, options, target->machine(), observePhases(observe));
      })))
    return failure();

  plan::Translation translation = plan::translate(module);
  compile(translation, *target, options, folder);
  clock.finish("compile");

  write(translation, folder);
  report.checkpoint =
      translation.plan.checkpoint.value_or(format::JobCheckpoint());
  report.planFacts = format::factsOf(translation.plan);
  report.distinctKernels = std::ssize(translation.kernels);
  assert(report.ranks.size() == translation.plan.ranks.size());
  for (auto [entry, rank, op] : llvm::zip(report.ranks, translation.plan.ranks,
                                          module.getOps<plan::RankOp>())) {
    entry.measure(rank);
    entry.rank = rank.rank;
    entry.arenaBytes = rank.arenaBytes + rank.scratchBytes;
    entry.scratchBytes = rank.scratchBytes;
    listTransfers(entry, op);
    if (llvm::product_of(options.devices) > 1)
      entry.placement.emplace(*translation.plan.gpu, rank);
    entry.maxLiveBytes = static_cast<int64_t>(op.getMaxLiveBytes().value_or(0));
  }
  clock.finish("write");
  return report;
}

LogicalResult emitPlan(ModuleOp module, const PlanOptions &options,
                       const std::filesystem::path &folder) {
  std::unique_ptr<codegen::Target> target = createTarget(options);
  auto addChecks = [&](OpPassManager &passes) {
    if (options.noExtern)
      passes.addPass(createRefuseExtern());
  };
  if (failed(checkEmittable(module, options)) ||
      failed(runPasses(module, addChecks)) ||
      failed(memory::finishIfNeeded(module)))
    return failure();
  plan::Translation translation = plan::translate(module);
  if (!translation.plan.gpu && llvm::product_of(options.devices) > 1)
    throw Error("the IR is for one GPU; give `devices` to the pipeline too");
  if (const auto &placed = translation.plan.gpu;
      placed && (placed->grid != options.devices ||
                 placed->pageBytes != options.pageBytes))
    throw Error(llvm::formatv("the IR is placed for --devices {0:$[,]} "
                              "--page-bytes {1}, so give those",
                              llvm::iterator_range(placed->grid),
                              placed->pageBytes));
  compile(translation, *target, options, folder);
  write(translation, folder);
  return success();
}

} // namespace dagplan
