#include "Limits.h"

#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Support/Fail.h"

using namespace mlir;

namespace dagplan {

std::optional<Excess> findExcess(ModuleOp module, int64_t budget) {
  constexpr size_t maxNamed = 3;
  for (auto rank : module.getOps<plan::RankOp>()) {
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
        concat(dag::describeNode(rank.getLoc()), ": the step needs ", bytes,
               " bytes of scratch memory, and --memory-budget allows ", budget,
               ". Its largest buffers:");
    for (Value buffer : ArrayRef(buffers).take_front(maxNamed))
      message += concat("\n  ", plan::bytesOf(buffer),
                        " bytes: ", dag::describeNode(buffer.getLoc()));
    return Excess{bytes, message};
  }
  return std::nullopt;
}

LogicalResult checkKernelCount(ModuleOp module, int64_t most) {
  for (auto rank : module.getOps<plan::RankOp>()) {
    int64_t count = 0;
    rank.walk([&](plan::LaunchOp) { ++count; });
    if (count > most)
      return rank.emitError("the step launches ")
             << count << " kernels, and --max-kernels allows " << most;
  }
  return success();
}

LogicalResult refuseKernels(ModuleOp module) {
  auto refuse = [](Operation *op, StringRef name) -> LogicalResult {
    return op->emitError("kernel '")
           << name << "' is native code, which --no-extern refuses";
  };
  for (auto kernel : module.getOps<dag::KernelOp>())
    return refuse(kernel, kernel.getSymName());
  // In plan IR, each launch carries its code.
  auto visit = [&](plan::LaunchOp launch) -> WalkResult {
    auto cuda = dyn_cast<plan::CudaKernelAttr>(launch.getKernel());
    auto code = cuda ? cuda.getCode()
                     : dyn_cast<plan::ExternKernelAttr>(launch.getKernel());
    return code ? refuse(launch, code.getName()) : success();
  };
  return failure(module.walk(visit).wasInterrupted());
}

} // namespace dagplan
