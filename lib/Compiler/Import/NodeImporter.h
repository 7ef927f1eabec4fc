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

/// Builds the op, and checks the shape and dtype that the node declares. Throws
/// an Error.
mlir::Operation *importNode(mlir::OpBuilder &builder, GraphFile &file,
                            Node &node);

} // namespace dagplan::importer
