#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dagplan/Dialect/Dag/DagDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dagplan/Dialect/Dag/DagAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dagplan/Dialect/Dag/DagTypes.h.inc"
#define GET_OP_CLASSES
#include "dagplan/Dialect/Dag/DagOps.h.inc"

namespace dagplan::dag {

/// On a node that must be in memory: an array of strings, the reasons.
constexpr llvm::StringLiteral materializedAttrName = "dag.materialized";

/// i1, signless integers for the signed types, unsigned ones, floats, complex.
mlir::Type elementType(mlir::MLIRContext *context, DType dtype);
std::optional<DType> dtypeOfElement(mlir::Type type);

/// Of a verified array or buffer.
DType dtypeOf(mlir::Value value);
llvm::ArrayRef<int64_t> shapeOf(mlir::Value value);
int64_t sizeOf(mlir::Value value);

/// The node's id, which is the name of its location, or "".
llvm::StringRef nodeId(mlir::Location location);
/// The start of a message about a node: its file, rank, id and `loc`.
std::string describeNode(mlir::Location location);

} // namespace dagplan::dag
