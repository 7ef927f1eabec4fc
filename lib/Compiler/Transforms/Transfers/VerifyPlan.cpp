// Runs the checks of the plan loader on a module, without compiling its
// kernels.

#include "dagplan/Compiler/Transforms/Transfers/Passes.h"

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Compiler/Transforms/Memory/Passes.h"
#include "dagplan/Dialect/Plan/Translate.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Verify/Verify.h"

namespace dagplan::transfers {
#define GEN_PASS_DEF_VERIFYPLAN
#include "dagplan/Compiler/Transforms/Transfers/Passes.h.inc"

namespace {

struct VerifyPlanPass : impl::VerifyPlanBase<VerifyPlanPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    // Check what `dagplan emit` would write, and leave the module as it is.
    mlir::OwningOpRef<mlir::ModuleOp> copy =
        memory::isFinished(getOperation()) ? nullptr : getOperation().clone();
    if (copy && failed(memory::finishIfNeeded(*copy)))
      return signalPassFailure();
    try {
      plan::Translation translation =
          plan::translate(copy ? *copy : getOperation());
      translation.plan.target = "none";
      // The kernels are not compiled, so any architecture will do.
      if (translation.plan.gpu)
        translation.plan.gpu->arch = codegen::typicalGpu().name;
      // The checks of staging need to know which kernels run on a GPU.
      for (auto [kernel, code] :
           llvm::zip_equal(translation.plan.kernels, translation.kernels))
        if (plan::runsOnDevice(code))
          kernel.device.emplace();
      format::verifyPlan(translation.plan);
    } catch (const Error &error) {
      mlir::emitError(getOperation().getLoc(), error.what());
      signalPassFailure();
    }
  }
};

} // namespace
} // namespace dagplan::transfers
