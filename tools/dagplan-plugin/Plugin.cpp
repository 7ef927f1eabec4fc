// Lets stock `mlir-opt` load dagplan's dialects, passes and pipelines.

#include "dagplan/Compiler/Conversion/Linalg/Passes.h"
#include "dagplan/Compiler/Pipeline/Pipeline.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {
      MLIR_PLUGIN_API_VERSION, "dagplan", DAGPLAN_VERSION,
      [](mlir::DialectRegistry *registry) {
        registry
            ->insert<dagplan::dag::DagDialect, dagplan::plan::PlanDialect>();
      }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "dagplan", DAGPLAN_VERSION, [] {
            dagplan::registerPasses();
            dagplan::upstream::registerPasses();
          }};
}
