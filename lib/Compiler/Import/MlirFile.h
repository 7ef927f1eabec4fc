// Reads a graph that is given as MLIR text or bytecode.

#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace dagplan::importer {

/// Parses and verifies a module that holds nothing but a graph. On failure it
/// throws a LocatedError, or emits a diagnostic and returns null.
mlir::OwningOpRef<mlir::ModuleOp> importMlirFile(mlir::MLIRContext &context,
                                                 const std::string &path);

/// Does the same for bytecode in memory.
mlir::OwningOpRef<mlir::ModuleOp> importBytecode(mlir::MLIRContext &context,
                                                 llvm::StringRef bytes);

/// Works like `importMlirFile`, but accepts any op of the loaded dialects.
mlir::OwningOpRef<mlir::ModuleOp> parseMlirFile(mlir::MLIRContext &context,
                                                const std::string &path);

} // namespace dagplan::importer
