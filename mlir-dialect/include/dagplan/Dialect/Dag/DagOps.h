// The ops of the dag dialect, with helpers for their types and locations.

#pragma once

#include "dagplan/Dialect/Dag/Marks.h"
#include "dagplan/Support/Array.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace dagplan::dag {

/// Why a node must be in memory. Reports list the reasons in this order.
enum class StorageReason : uint8_t {
  Input,
  Parameter,
  Constant,
  Size,
  Step,
  Received,
  SparseProduct,
  CallResult,
  Stored,
  Sent,
  KernelOperand,
  CallOperand,
  FunctionOutput,
  Output,
  Mpms,
};

/// Whether `type` is a static tensor of a DType, within the limits.
bool isArrayType(mlir::Type type);

bool isInFunction(mlir::Operation *op);

// DagInterfaces.td says what these traits mean.
// NOLINTBEGIN(bugprone-crtp-constructor-accessibility)
template <typename Op>
struct Given : mlir::OpTrait::TraitBase<Op, Given> {};
template <typename Op>
struct HoldsGraph : mlir::OpTrait::TraitBase<Op, HoldsGraph> {};
// NOLINTEND(bugprone-crtp-constructor-accessibility)

} // namespace dagplan::dag

#include "dagplan/Dialect/Dag/DagInterfaces.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dagplan/Dialect/Dag/DagTypes.h.inc"
#define GET_OP_CLASSES
#include "dagplan/Dialect/Dag/DagOps.h.inc"

namespace dagplan::dag {

/// Applies `StateAttr::from` to each entry.
llvm::SmallVector<StateAttr> statesIn(mlir::ArrayAttr list);
/// Emits an error at `rank` unless each entry of `list` is a valid state.
mlir::LogicalResult verifyStates(mlir::Operation *rank, mlir::ArrayAttr list);

/// Whether `op` is a call or an external call, whose results `dag.result`
/// reads.
inline bool hasNamedResults(mlir::Operation *op) {
  return op->getNumResults() == 1 &&
         llvm::isa<ResultsType>(op->getResult(0).getType());
}

/// Converts a dtype. A bool is `i1`, and a signed integer is signless.
mlir::Type elementType(mlir::MLIRContext *context, DType dtype);
std::optional<DType> dtypeOfElement(mlir::Type type);

/// These take a verified array, or a buffer of the plan dialect.
DType dtypeOf(mlir::Value value);
llvm::ArrayRef<int64_t> shapeOf(mlir::Value value);
int64_t sizeOf(mlir::Value value);

/// Formats a type for a message, such as "float64[3, 4]".
std::string describeType(mlir::Type type);

/// Returns the location that nodes of a graph file share. `rank` is left out
/// until it is known, and `loc` is the place in the user's program, or "".
mlir::Location originLocation(mlir::MLIRContext *context, llvm::StringRef file,
                              std::optional<int64_t> rank = std::nullopt,
                              llvm::StringRef loc = "");
mlir::Location nodeLocation(llvm::StringRef id, mlir::Location origin);

/// Returns the node's id, which is the name of its location, or "".
llvm::StringRef nodeId(mlir::Location location);
/// Removes the `#dag.shares`, so that the ops of one node have equal locations.
mlir::Location withoutShares(mlir::Location location);
/// Whether two ops stand for the same node of the graph.
inline bool isSameNode(mlir::Location first, mlir::Location second) {
  return withoutShares(first) == withoutShares(second);
}
/// Returns the start of a message about a node, with its file, rank, id and
/// `loc`.
std::string describeNode(mlir::Location location);

} // namespace dagplan::dag
