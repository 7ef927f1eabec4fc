#pragma once

#include "ScalarImporter.h"

namespace dagplan::upstream {

/// One element of the result of an op of linalg, tensor, arith, math or
/// complex, as an expression over the `arrays` that stand for the op's
/// operands. A failure has its diagnostic.
mlir::FailureOr<fusion::InstrId>
importElement(fusion::MapBuilder &draft, mlir::OpResult result,
              const llvm::DenseMap<mlir::Value, mlir::Value> &arrays);

} // namespace dagplan::upstream
