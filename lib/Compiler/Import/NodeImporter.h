// Builds the op for one node of a graph.

#pragma once

#include "Fields.h"
#include "GraphFile.h"

namespace dagplan::importer {

/// A node whose references to other nodes are resolved.
struct Node {
  Fields fields;
  mlir::Location location;
  llvm::SmallVector<mlir::Value> operands;
  std::optional<llvm::SmallVector<int64_t>> shape;
  std::optional<DType> dtype;
};

/// Builds the op, and throws an Error if the node is invalid or declares
/// another shape or dtype than it has.
mlir::Operation *importNode(mlir::OpBuilder &builder, GraphFile &file,
                            Node &node);

/// Lists the fields that only a node with this `op` has; unused entries are
/// empty. Returns nothing for an unknown op.
std::optional<llvm::ArrayRef<llvm::StringRef>> fieldsOfOp(llvm::StringRef op);

} // namespace dagplan::importer
