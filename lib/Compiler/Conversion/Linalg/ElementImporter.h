// Expresses an upstream op on tensors as the computation of one element.

#pragma once

#include "ScalarImporter.h"

namespace dagplan::upstream {

/// Builds one element of the result of an op of linalg, tensor, arith, math or
/// complex. `arrays` maps the op's operands to the dag values that replace
/// them. A failure has already emitted its diagnostic.
mlir::FailureOr<fusion::InstrId>
importElement(fusion::MapBuilder &scalars, mlir::OpResult result,
              const llvm::DenseMap<mlir::Value, mlir::Value> &arrays);

} // namespace dagplan::upstream
