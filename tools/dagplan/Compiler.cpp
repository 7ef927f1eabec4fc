#include "Compiler.h"

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Import/Import.h"
#include "dagplan/Support/Fail.h"

using namespace mlir;

namespace dagplan {
namespace {

std::string describe(const Diagnostic &diagnostic) {
  std::string place = dag::describeNode(diagnostic.getLocation());
  return concat(place, place.empty() ? "" : ": ", diagnostic.str());
}

} // namespace

Compiler::Compiler(const GraphOptions &graph) {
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
  graphModule = importGraph(mlirContext, graph.paths, graph.sizes);
  require(success(static_cast<bool>(graphModule)));
}

void Compiler::require(LogicalResult result) const {
  if (failed(result))
    fail(firstError);
}

void finishOutput() {
  llvm::raw_fd_ostream &os = llvm::outs();
  os.flush();
  std::error_code error = os.error();
  // A stream that still has an error aborts when it is destroyed.
  os.clear_error();
  if (error)
    fail("cannot write to standard output: ", error.message());
}

} // namespace dagplan
