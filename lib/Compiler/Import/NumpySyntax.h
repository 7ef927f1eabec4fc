#pragma once

#include "Json.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/ValueRange.h"

/// Turns the freedoms of NumPy's arguments into the dialect's normal forms.
/// What is wrong in the normal form too is left for type inference to report.
namespace dagplan::importer {

/// Counts a negative axis from the end.
int64_t normaliseAxis(int64_t axis, size_t axes);

/// Spells out an ellipsis and an implicit result.
std::string normaliseEinsumSpec(llvm::StringRef spec, mlir::ValueRange inputs);

/// Replaces an extent of -1 by what is left of `size`.
void resolveUnknownExtent(llvm::MutableArrayRef<int64_t> shape, int64_t size);

/// One entry for each axis of `operands[0]`. "$0" adds that operand again.
mlir::ArrayAttr normaliseIndex(mlir::Builder &builder,
                               llvm::ArrayRef<Json> index,
                               llvm::SmallVectorImpl<mlir::Value> &operands);

} // namespace dagplan::importer
