// Reads graphs, from JSON or from MLIR, into a verified module of the dag
// dialect.

#pragma once

#include "dagplan/Support/Array.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <filesystem>
#include <map>
#include <string>

namespace dagplan {

/// The values of `size` nodes, by name.
using Sizes = std::map<std::string, int64_t>;
using Paths = std::vector<std::filesystem::path>;

/// Reads graph files (`.json` or `.json.gz`), folders of them, or one `.mlir`
/// or `.mlirbc` file. The module holds kernels and functions, followed by the
/// given ranks in increasing order. On failure it is null, and an error has
/// gone to the context's diagnostic handler. `filesRead` receives the paths of
/// the graph files and their archives.
mlir::OwningOpRef<mlir::ModuleOp> importGraph(mlir::MLIRContext &context,
                                              llvm::ArrayRef<std::string> paths,
                                              const Sizes &sizes = {},
                                              Paths *filesRead = nullptr);

/// Parses and verifies MLIR text or bytecode of the dialects that `context` has
/// loaded. It reports failure as `importGraph` does.
mlir::OwningOpRef<mlir::ModuleOp> readMlir(mlir::MLIRContext &context,
                                           const std::string &path);

/// The graph of one rank in memory: the text of its file, and the arrays of its
/// archive. In place of JSON, the text may be MLIR's bytecode.
struct GraphText {
  std::string_view json;
  std::map<std::string, ArrayView> constants;
};

/// Imports a graph from memory. Error messages call its file "graph".
mlir::OwningOpRef<mlir::ModuleOp> importGraph(mlir::MLIRContext &context,
                                              const GraphText &graph,
                                              const Sizes &sizes = {});

} // namespace dagplan
