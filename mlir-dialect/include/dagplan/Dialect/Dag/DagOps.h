#pragma once

#include "dagplan/Dialect/Dag/Expr.h"
#include "dagplan/Support/Array.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace dagplan::dag {

enum class ParamRole : uint8_t { In, Out, Scalar };

/// Of one array, with empty axes counted as 1, so that no stride overflows.
constexpr int64_t maxTensorBytes = int64_t{1} << 48;

/// A static tensor of a DType, within maxAxes and maxTensorBytes.
bool isArrayType(mlir::Type type);

} // namespace dagplan::dag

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
// The dialect's description says what these mean.
constexpr llvm::StringLiteral storedAttrName = "dag.stored";
constexpr llvm::StringLiteral labelAttrName = "dag.label";
constexpr llvm::StringLiteral layoutAttrName = "dag.layout";
constexpr llvm::StringLiteral placementAttrName = "dag.placement";
constexpr llvm::StringLiteral stagingAttrName = "dag.staging";
constexpr llvm::StringLiteral symbolicAttrName = "dag.symbolic";
constexpr llvm::StringLiteral extentUsesAttrName = "dag.extent_uses";
constexpr llvm::StringLiteral batchAttrName = "dag.batch";
constexpr llvm::StringLiteral partAttrName = "dag.part";

/// i1, signless integers for the signed types, unsigned ones, floats, complex.
mlir::Type elementType(mlir::MLIRContext *context, DType dtype);
std::optional<DType> dtypeOfElement(mlir::Type type);

/// Of a verified array or buffer.
DType dtypeOf(mlir::Value value);
llvm::ArrayRef<int64_t> shapeOf(mlir::Value value);
int64_t sizeOf(mlir::Value value);

/// As messages write it: "float64[3, 4]".
std::string describeType(mlir::Type type);

/// Where the nodes of a graph file come from. `rank` is left out until it is
/// known, and `loc` is the place in the user's program, or "".
mlir::Location originLocation(mlir::MLIRContext *context, llvm::StringRef file,
                              std::optional<int64_t> rank = std::nullopt,
                              llvm::StringRef loc = "");
mlir::Location nodeLocation(llvm::StringRef id, mlir::Location origin);

/// The node's id, which is the name of its location, or "".
llvm::StringRef nodeId(mlir::Location location);
/// The start of a message about a node: its file, rank, id and `loc`.
std::string describeNode(mlir::Location location);

} // namespace dagplan::dag
