// Connects MLIR's types and attributes with the rules for the types of arrays,
// which the importer and the verifiers share.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Rules/Indexing.h"

namespace dagplan::dag {

/// The values must be verified arrays.
rules::TypeRef typeOf(mlir::Value value);
llvm::SmallVector<rules::TypeRef, 8> typesOf(mlir::ValueRange values);

mlir::RankedTensorType tensorType(mlir::MLIRContext *context,
                                  const rules::ArrayType &type);

/// Returns k for the entry "$k" of a `dag.index`, and nothing for any other.
std::optional<unsigned> indexOperand(mlir::Attribute entry);

/// Decodes the attribute of a `dag.index`. A malformed entry becomes one that
/// `rules::inferIndex` refuses.
llvm::SmallVector<rules::IndexEntry, 8> indexEntries(mlir::ArrayAttr index);

/// Finds the type of a named result of a `dag.kernel` or `dag.function`. Throws
/// an Error if there is no such result.
mlir::RankedTensorType inferResult(mlir::Operation *callee,
                                   llvm::StringRef name);

} // namespace dagplan::dag
