// Holds a plan to the user's limits on memory, launches and native code.

#include "Limits.h"

#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Support/Fail.h"

#include <cassert>

using namespace mlir;

namespace dagplan {
#define GEN_PASS_DEF_LIMITKERNELS
#define GEN_PASS_DEF_REFUSEEXTERN
#include "dagplan/Compiler/Pipeline/Passes.h.inc"

namespace {

/// Describes a rank whose scratch memory exceeds the budget.
struct Excess {
  int64_t neededBytes;
  Location rank;
  std::string message;
};

std::optional<Excess> findExcess(ModuleOp module, int64_t budget) {
  constexpr size_t maxNamed = 3;
  for (auto rank : module.getOps<plan::RankOp>()) {
    assert(rank.getArenaBytes() && "the nested pipeline allocates every rank");
    auto bytes = static_cast<int64_t>(rank.getArenaBytes().value_or(0) +
                                      rank.getScratchBytes().value_or(0));
    if (bytes <= budget)
      continue;
    SmallVector<Value> buffers;
    rank.walk([&](Operation *op) {
      if (isa<plan::ArenaOp, plan::TileOp>(op))
        buffers.push_back(op->getResult(0));
    });
    llvm::sort(buffers, [](Value a, Value b) {
      return plan::bytesOf(a) > plan::bytesOf(b);
    });
    std::string message =
        concat("the step needs ", bytes,
               " bytes of scratch memory, and --memory-budget allows ", budget,
               ". Its largest buffers:");
    for (Value buffer : ArrayRef(buffers).take_front(maxNamed))
      message += concat("\n  ", plan::bytesOf(buffer),
                        " bytes: ", dag::describeNode(buffer.getLoc()));
    return Excess{bytes, rank.getLoc(), message};
  }
  return std::nullopt;
}

class MeetMemoryBudgetPass
    : public PassWrapper<MeetMemoryBudgetPass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MeetMemoryBudgetPass)

  MeetMemoryBudgetPass(int64_t budget, PlanningPasses addPasses)
      : budget(budget), addPasses(std::move(addPasses)) {}

  void getDependentDialects(DialectRegistry &registry) const override {
    pipelineFor(1).getDependentDialects(registry);
  }

  void runOnOperation() override {
    constexpr int64_t maxStoreCost = 4096, growth = 8;
    ModuleOp module = getOperation();
    OwningOpRef<ModuleOp> graph = module.clone();
    std::optional<Excess> least;
    for (int64_t storeCost = 1;; storeCost *= growth) {
      OpPassManager passes = pipelineFor(double(storeCost));
      if (failed(runPipeline(passes, module)))
        return signalPassFailure();
      std::optional<Excess> excess = findExcess(module, budget);
      if (!excess)
        return;
      // The last attempt need not be the best, because recomputing a value can
      // keep more of its operands in memory.
      if (!least || excess->neededBytes < least->neededBytes)
        least = excess;
      if (storeCost >= maxStoreCost) {
        emitError(least->rank, least->message);
        return signalPassFailure();
      }
      getAnalysisManager().invalidate({});
      module->setAttrs(graph.get()->getAttrDictionary());
      module.getBodyRegion().takeBody(
          OwningOpRef(graph->clone())->getBodyRegion());
    }
  }

private:
  OpPassManager pipelineFor(double storeCost) const {
    OpPassManager passes(ModuleOp::getOperationName());
    addPasses(passes, storeCost);
    return passes;
  }

  int64_t budget;
  PlanningPasses addPasses;
};

struct LimitKernelsPass : impl::LimitKernelsBase<LimitKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    for (auto rank : getOperation().getOps<plan::RankOp>()) {
      int64_t count = 0;
      rank.walk([&](plan::LaunchOp) { ++count; });
      if (count > maxLaunches) {
        rank.emitError("the step launches ")
            << count << " kernels, and --max-kernels allows "
            << maxLaunches.getValue();
        return signalPassFailure();
      }
    }
  }
};

struct RefuseExternPass : impl::RefuseExternBase<RefuseExternPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    for (auto kernel : getOperation().getOps<dag::KernelOp>())
      return refuse(kernel, kernel.getSymName());
    // In the plan dialect, each launch carries its kernel's code.
    getOperation().walk([&](plan::LaunchOp launch) {
      plan::ExternKernelAttr code = plan::externCodeOf(launch.getKernel());
      if (!code)
        return WalkResult::advance();
      refuse(launch, code.getName());
      return WalkResult::interrupt();
    });
  }

  void refuse(Operation *op, StringRef name) {
    op->emitError("kernel '")
        << name << "' is native code, which --no-extern refuses";
    signalPassFailure();
  }
};

} // namespace

std::unique_ptr<Pass> createMeetMemoryBudget(int64_t budget,
                                             PlanningPasses addPasses) {
  return std::make_unique<MeetMemoryBudgetPass>(budget, std::move(addPasses));
}

} // namespace dagplan
