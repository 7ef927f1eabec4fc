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
/// or `.mlirbc` file. The result is verified, and holds kernels and functions
/// followed by the ranks in increasing order; it need not hold every rank of
/// the world. On a fault it is null, and an error has gone to the context's
/// diagnostic handler. `filesRead` gets the graph files and their archives.
mlir::OwningOpRef<mlir::ModuleOp> importGraph(mlir::MLIRContext &context,
                                              llvm::ArrayRef<std::string> paths,
                                              const Sizes &sizes = {},
                                              Paths *filesRead = nullptr);

/// Parses and verifies MLIR text or bytecode of the dialects that `context` has
/// loaded. Faults are as above.
mlir::OwningOpRef<mlir::ModuleOp> readMlir(mlir::MLIRContext &context,
                                           const std::string &path);

/// What the file of one rank and its archive would hold.
struct GraphText {
  std::string_view json;
  std::map<std::string, ArrayView> constants;
};

/// As above. Errors call the file "graph".
mlir::OwningOpRef<mlir::ModuleOp> importGraph(mlir::MLIRContext &context,
                                              const GraphText &graph,
                                              const Sizes &sizes = {});

} // namespace dagplan
