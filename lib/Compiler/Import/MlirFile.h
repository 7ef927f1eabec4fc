#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace dagplan::importer {

/// Parses and verifies a module that holds nothing but a graph. A fault is a
/// LocatedError, or a diagnostic and a null result.
mlir::OwningOpRef<mlir::ModuleOp> importMlirFile(mlir::MLIRContext &context,
                                                 const std::string &path);

/// As above, with any ops of the loaded dialects.
mlir::OwningOpRef<mlir::ModuleOp> parseMlirFile(mlir::MLIRContext &context,
                                                const std::string &path);

} // namespace dagplan::importer
