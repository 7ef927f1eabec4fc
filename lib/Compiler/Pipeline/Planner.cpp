#include "dagplan/Compiler/Pipeline/Planner.h"

#include "Limits.h"
#include "PlanIr.h"
#include "dagplan/Compiler/Emit/Emit.h"
#include "dagplan/Compiler/Pipeline/Pipeline.h"
#include "dagplan/Compiler/Target/Compile.h"
#include "dagplan/Compiler/Transforms/Memory/Passes.h"
#include "dagplan/Format/PlanFacts.h"
#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Verify/Verify.h"

#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace mlir;

namespace dagplan {
namespace {

llvm::json::Value tagValue(Attribute tag) {
  if (auto text = dyn_cast<StringAttr>(tag))
    return text.str();
  return cast<IntegerAttr>(tag).getInt();
}

std::vector<RankReport::Part> partsOf(dag::RankOp rank) {
  std::map<int64_t, RankReport::Part> parts;
  for (Operation &op : rank.getBody()->without_terminator()) {
    RankReport::Part &part =
        parts[cast<IntegerAttr>(dag::partMark.of(&op)).getInt()];
    if (auto recv = dyn_cast<dag::RecvOp>(op))
      part.recvs.emplace_back(recv.getSource(), tagValue(recv.getTag()));
    if (auto send = dyn_cast<dag::SendOp>(op))
      part.sends.emplace_back(send.getDest(), tagValue(send.getTag()));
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

void StepFigures::measure(const format::RankPlan &rank) {
  for (const format::Buffer &buffer : rank.buffers) {
    int64_t bytes = format::byteSize(buffer);
    if (buffer.space == format::Space::Input)
      inputBytes += bytes;
    if (buffer.space == format::Space::Output)
      outputBytes += bytes;
    if (buffer.space == format::Space::Constant)
      constantBytes = std::max(constantBytes, buffer.offset + bytes);
  }
  DenseSet<int64_t> kernels;
  for (const format::Action &action : rank.actions)
    if (const auto *group = std::get_if<format::Group>(&action)) {
      ++groups;
      launches += std::ssize(group->launches);
      flops += group->flops;
      trafficBytes += group->trafficBytes;
      for (const format::Launch &launch : group->launches)
        kernels.insert(launch.kernel);
    }
  distinctKernels = kernels.size();
}

void PhaseClock::finish(const std::string &phase) {
  auto now = std::chrono::steady_clock::now();
  auto entry =
      std::ranges::find(phases, phase, &decltype(phases)::value_type::first);
  if (entry == phases.end())
    entry = phases.emplace(entry, phase, 0);
  entry->second += std::chrono::duration<double>(now - last).count();
  last = now;
}

FailureOr<PlanReport> planGraph(ModuleOp module, const PlanOptions &options,
                                const std::filesystem::path &folder,
                                PhaseClock &clock, PhaseObserver observe) {
  std::unique_ptr<codegen::Target> target = createTarget(options);
  PlanReport report{target->machine().name};
  if (options.noExtern && failed(refuseKernels(module)))
    return failure();
  // To meet a budget, planning starts over with memory priced ever higher.
  constexpr double maxStoreCost = 4096;
  OwningOpRef<ModuleOp> graph = options.memoryBudget ? module.clone() : nullptr;
  Excess least{INT64_MAX};
  for (double storeCost = 1;; storeCost *= 8) {
    report.ranks.clear();
    for (const Phase &phase :
         planningPhases(options, target->machine(), storeCost)) {
      if (observe)
        observe(phase.name);
      if (failed(phase.run(module)))
        return failure();
      if (phase.name == "partition")
        for (auto rank : module.getOps<dag::RankOp>())
          report.ranks.emplace_back().parts = partsOf(rank);
      clock.finish(phase.name);
    }
    std::optional<Excess> excess =
        findExcess(module, options.memoryBudget.value_or(INT64_MAX));
    if (!excess)
      break;
    // Recomputing a value can keep more of its operands in memory.
    if (excess->bytes < least.bytes)
      least = *excess;
    if (storeCost >= maxStoreCost)
      throw Error(least.message);
    module.getBodyRegion().takeBody(
        OwningOpRef(graph->clone())->getBodyRegion());
  }

  if (options.maxKernels &&
      failed(checkKernelCount(module, *options.maxKernels)))
    return failure();
  plan::Translation translation = plan::translate(module);
  compile(translation, *target, options, folder);
  clock.finish("compile");

  write(translation, folder);
  report.checkpoint =
      translation.plan.checkpoint.value_or(format::JobCheckpoint());
  report.planFacts = format::factsOf(translation.plan);
  report.distinctKernels = std::ssize(translation.kernels);
  for (auto [entry, rank, op] : llvm::zip(report.ranks, translation.plan.ranks,
                                          module.getOps<plan::RankOp>())) {
    entry.measure(rank);
    entry.rank = rank.rank;
    entry.arenaBytes = rank.arenaBytes + rank.scratchBytes;
    entry.scratchBytes = rank.scratchBytes;
    listTransfers(entry, op);
    if (llvm::product_of(options.devices) > 1)
      entry.placement.emplace(*translation.plan.cuda, rank);
    entry.maxLiveBytes = static_cast<int64_t>(op.getMaxLiveBytes().value_or(0));
  }
  clock.finish("write");
  return report;
}

LogicalResult emitPlan(ModuleOp module, const PlanOptions &options,
                       const std::filesystem::path &folder) {
  std::unique_ptr<codegen::Target> target = createTarget(options);
  if (failed(checkPlanIr(module, options)) ||
      (options.noExtern && failed(refuseKernels(module))) ||
      failed(memory::finishIfNeeded(module)))
    return failure();
  plan::Translation translation = plan::translate(module);
  if (!translation.plan.cuda && llvm::product_of(options.devices) > 1)
    throw Error("the IR is for one GPU; give `devices` to the pipeline too");
  if (const auto &placed = translation.plan.cuda;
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
