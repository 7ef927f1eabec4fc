#pragma once

#include "dagplan/Compiler/Import/Import.h"
#include "dagplan/Compiler/Pipeline/Options.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace dagplan {

/// A graph and its context. Errors are kept as they are diagnosed, in a few
/// lines and without IR, and thrown once control is back from MLIR.
class Compiler {
public:
  explicit Compiler(const GraphOptions &graph);
  /// IR of the plan dialect, in place of a graph.
  explicit Compiler(const std::string &planIr);
  Compiler(const GraphText &graph, const Sizes &sizes);

  mlir::MLIRContext &context() { return mlirContext; }
  mlir::ModuleOp module() { return *graphModule; }
  /// The files that the graph came from.
  const Paths &files() const { return filesRead; }

  /// If `result` is a failure, throws the first error that was diagnosed.
  void require(mlir::LogicalResult result) const;

private:
  Compiler();

  mlir::MLIRContext mlirContext;
  Paths filesRead;
  std::string firstError;
  mlir::OwningOpRef<mlir::ModuleOp> graphModule;
};

} // namespace dagplan
