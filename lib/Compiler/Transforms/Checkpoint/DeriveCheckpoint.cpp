// Completes the checkpoint layout, once each state has its buffer.

#include "dagplan/Compiler/Transforms/Checkpoint/Passes.h"

#include "dagplan/Dialect/Plan/Translate.h"
#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Support/Error.h"

using namespace mlir;

namespace dagplan::checkpoint {
#define GEN_PASS_DEF_DERIVECHECKPOINT
#include "dagplan/Compiler/Transforms/Checkpoint/Passes.h.inc"

namespace {

struct DeriveCheckpointPass : impl::DeriveCheckpointBase<DeriveCheckpointPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    try {
      // The loader derives the layout from the same structs, with the same
      // code.
      format::Plan job = plan::translate(module).plan;
      std::vector<format::RankCheckpoint> ranks;
      plan::checkpointMark.set(
          module,
          plan::JobCheckpointAttr::get(
              &getContext(), format::deriveFromPlans(job, job.ranks, ranks)));
      for (auto [op, rank] :
           llvm::zip_equal(module.getOps<plan::RankOp>(), ranks))
        op.setCheckpointAttr(
            plan::RankCheckpointAttr::get(&getContext(), std::move(rank)));
    } catch (const Error &error) {
      emitError(module.getLoc(), error.what());
      signalPassFailure();
    }
  }
};

} // namespace
} // namespace dagplan::checkpoint
