#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Transforms/Graph/Passes.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<dagplan::dag::DagDialect>();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  dagplan::registerGraphPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Runs dagplan's passes\n", registry));
}
