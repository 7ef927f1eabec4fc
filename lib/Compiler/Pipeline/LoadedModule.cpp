// Sets up an MLIR context whose diagnostics name the user's nodes and show no
// IR.

#include "dagplan/Compiler/Pipeline/LoadedModule.h"

#include "PlanningThreads.h"
#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Support/Fail.h"

using namespace mlir;

namespace dagplan {
namespace {

std::string describe(const Diagnostic &diagnostic) {
  std::string place = dag::describeNode(diagnostic.getLocation());
  return concat(place, place.empty() ? "" : ": ", diagnostic.str());
}

} // namespace

LoadedModule::LoadedModule(int threads)
    : threadPool(std::make_unique<PlanningThreads>(
          threads > 0 ? threads : availableCores())) {
  mlirContext.setThreadPool(*threadPool);
  mlirContext.loadDialect<plan::PlanDialect>();
  mlirContext.printOpOnDiagnostic(false);
  mlirContext.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    std::string text = describe(diagnostic);
    for (const Diagnostic &note : diagnostic.getNotes())
      text += "\n  " + describe(note);
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      llvm::errs() << "warning: " << text << "\n";
    else if (firstError.empty())
      firstError = text;
  });
}

LoadedModule::LoadedModule(const GraphOptions &graph)
    : LoadedModule(graph.threads) {
  graphModule = importGraph(mlirContext, graph.paths, graph.sizes, &filesRead);
  require(success(static_cast<bool>(graphModule)));
}

LoadedModule::LoadedModule(const GraphText &graph, const Sizes &sizes,
                           int threads)
    : LoadedModule(threads) {
  graphModule = importGraph(mlirContext, graph, sizes);
  require(success(static_cast<bool>(graphModule)));
}

LoadedModule::LoadedModule(const std::string &planIr)
    : LoadedModule(/*threads=*/0) {
  graphModule = readMlir(mlirContext, planIr);
  require(success(static_cast<bool>(graphModule)));
}

void LoadedModule::require(LogicalResult result) const {
  if (failed(result))
    fail(firstError);
}

} // namespace dagplan
