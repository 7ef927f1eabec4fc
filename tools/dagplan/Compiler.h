#pragma once

#include "Commands.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace dagplan {

/// A graph and its context. Errors are kept as they are diagnosed, in a few
/// lines and without IR, and thrown once control is back from MLIR.
class Compiler {
public:
  explicit Compiler(const GraphOptions &graph);

  mlir::MLIRContext &context() { return mlirContext; }
  mlir::ModuleOp module() { return *graphModule; }

  /// If `result` is a failure, throws the first error that was diagnosed.
  void require(mlir::LogicalResult result) const;

private:
  mlir::MLIRContext mlirContext;
  std::string firstError;
  mlir::OwningOpRef<mlir::ModuleOp> graphModule;
};

/// Flushes `llvm::outs()`, and throws an Error if it could not be written.
void finishOutput();

} // namespace dagplan
