// Builds an `mlir-opt` that has dagplan's dialects, passes and pipelines.

#include "dagplan/Compiler/Conversion/Linalg/Passes.h"
#include "dagplan/Compiler/Pipeline/Pipeline.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<dagplan::dag::DagDialect, dagplan::plan::PlanDialect>();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  dagplan::registerPasses();
  dagplan::upstream::registerPasses();
  dagplan::upstream::registerDialects(registry);
  llvm::cl::AddExtraVersionPrinter([](llvm::raw_ostream &stream) {
    stream << "dagplan-opt " DAGPLAN_VERSION "\n";
  });
  const char *overview = R"(Runs dagplan's passes

Examples:
  # One pass
  dagplan import graph/ | dagplan-opt --dagplan-materialize=strategy=mpms
  # All that `dagplan plan` runs, for `dagplan emit`
  dagplan import graph/ | dagplan-opt --dagplan-pipeline=cpu=native --emit-bytecode -o planned.mlirbc
)";
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, overview, registry));
}
