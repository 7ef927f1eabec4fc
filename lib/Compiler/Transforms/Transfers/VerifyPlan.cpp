#include "dagplan/Compiler/Transforms/Transfers/Passes.h"

#include "dagplan/Compiler/Emit/Emit.h"
#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Verify/Verify.h"

namespace dagplan::transfers {
#define GEN_PASS_DEF_VERIFYPLAN
#include "dagplan/Compiler/Transforms/Transfers/Passes.h.inc"

namespace {

struct VerifyPlanPass : impl::VerifyPlanBase<VerifyPlanPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    try {
      emit::Translation translation = emit::translate(getOperation());
      translation.plan.target = "none";
      // Without kernels, any architecture will do.
      if (translation.plan.cuda)
        translation.plan.cuda->arch = codegen::typicalGpu().name;
      // Where a kernel runs is known before it is compiled.
      for (auto [kernel, code] :
           llvm::zip_equal(translation.plan.kernels, translation.kernels))
        if (llvm::isa<plan::DeviceKernelAttr, plan::CudaKernelAttr>(code))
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
