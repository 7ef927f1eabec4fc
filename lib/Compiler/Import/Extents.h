#pragma once

#include "mlir/IR/Value.h"

namespace dagplan::importer {

/// Computes the scalar nodes that shapes refer to.
class Extents {
public:
  /// Throws an Error unless `node` is an integer scalar that maps compute from
  /// sizes, scalar constants and literals.
  int64_t evaluate(mlir::Value node);

private:
  /// The `imm` of each known value's Const.
  llvm::DenseMap<mlir::Value, int64_t> known;
};

} // namespace dagplan::importer
