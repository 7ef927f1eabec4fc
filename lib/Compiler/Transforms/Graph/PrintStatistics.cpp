// Counts ops, instructions and kernels, to show what a phase did.

#include "dagplan/Compiler/Transforms/Graph/Passes.h"

#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace mlir;

namespace dagplan {
#define GEN_PASS_DEF_PRINTSTATISTICS
#include "dagplan/Compiler/Transforms/Graph/Passes.h.inc"

namespace {

struct PrintStatisticsPass : impl::PrintStatisticsBase<PrintStatisticsPass> {
  using Base::Base;

  void runOnOperation() override {
    std::map<StringRef, int64_t> counts;
    DenseSet<Attribute> kernels;
    getOperation().getBody()->walk([&](Operation *op) {
      ++counts[op->getName().getStringRef()];
      if (dag::materializedMark.of(op))
        ++counts["materialized nodes"];
      if (auto map = dyn_cast<dag::MapOp>(op))
        counts["scalar instructions"] +=
            std::ssize(map.getExpr().getValue().instrs);
      if (Attribute kernel = op->getInherentAttr("kernel").value_or(nullptr);
          kernel && kernels.insert(kernel).second)
        ++counts["distinct kernels"];
    });
    llvm::errs() << "statistics" << (after.empty() ? "" : " after ") << after
                 << ":\n";
    for (auto [name, count] : counts)
      llvm::errs() << llvm::formatv("{0,10} {1}\n", count, name);
    markAllAnalysesPreserved();
  }
};

} // namespace
} // namespace dagplan
