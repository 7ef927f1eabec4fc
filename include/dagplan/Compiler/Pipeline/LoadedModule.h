// Loads a graph or plan IR into an MLIR context of its own, and turns that
// context's diagnostics into exceptions.

#pragma once

#include "dagplan/Compiler/Import/Import.h"
#include "dagplan/Compiler/Pipeline/Options.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/ThreadPool.h"

namespace dagplan {

/// An exception must not pass through MLIR, so the first error is kept as text
/// until `require` throws it. Each constructor throws an Error for a bad input.
class LoadedModule {
public:
  explicit LoadedModule(const GraphOptions &graph);
  /// Reads a file of the plan dialect.
  explicit LoadedModule(const std::string &planIr);
  LoadedModule(const GraphText &graph, const Sizes &sizes, int threads = 0);

  mlir::MLIRContext &context() { return mlirContext; }
  mlir::ModuleOp module() { return *graphModule; }
  /// Returns the files that the graph came from.
  const Paths &files() const { return filesRead; }

  /// If `result` is a failure, throws the first error that was diagnosed.
  void require(mlir::LogicalResult result) const;

private:
  explicit LoadedModule(int threads);

  std::unique_ptr<llvm::ThreadPoolInterface> threadPool;
  mlir::MLIRContext mlirContext{mlir::MLIRContext::Threading::DISABLED};
  Paths filesRead;
  std::string firstError;
  mlir::OwningOpRef<mlir::ModuleOp> graphModule;
};

} // namespace dagplan
