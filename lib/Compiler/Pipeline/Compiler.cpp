#include "dagplan/Compiler/Pipeline/Compiler.h"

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

Compiler::Compiler() {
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

Compiler::Compiler(const GraphOptions &graph) : Compiler() {
  graphModule = importGraph(mlirContext, graph.paths, graph.sizes, &filesRead);
  require(success(static_cast<bool>(graphModule)));
}

Compiler::Compiler(const GraphText &graph, const Sizes &sizes) : Compiler() {
  graphModule = importGraph(mlirContext, graph, sizes);
  require(success(static_cast<bool>(graphModule)));
}

Compiler::Compiler(const std::string &planIr) : Compiler() {
  graphModule = readMlir(mlirContext, planIr);
  require(success(static_cast<bool>(graphModule)));
}

void Compiler::require(LogicalResult result) const {
  if (failed(result))
    fail(firstError);
}

} // namespace dagplan
