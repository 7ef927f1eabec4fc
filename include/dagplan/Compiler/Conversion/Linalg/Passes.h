#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

#include "mlir/Pass/Pass.h"

/// The ways between the dag dialect and MLIR's own.
namespace dagplan::upstream {

/// On a function's argument or result: the name of the input or output.
constexpr llvm::StringLiteral nameAttrName = "dag.name";
/// The name of the argument that counts the steps.
constexpr llvm::StringLiteral stepName = "dag.step";

#define GEN_PASS_DECL
#include "dagplan/Compiler/Conversion/Linalg/Passes.h.inc"

/// The two passes, and the pipeline `dagplan-to-linalg`.
void registerPasses();
/// Those of MLIR's dialects that the passes read or make.
void registerDialects(mlir::DialectRegistry &registry);

} // namespace dagplan::upstream
