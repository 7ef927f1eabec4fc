// Computes symbolic extents, which are scalar nodes that a shape names by id.

#pragma once

#include "mlir/IR/Value.h"

namespace dagplan::importer {

class Extents {
public:
  /// Throws an Error unless `node` is an integer scalar that maps compute from
  /// sizes, scalar constants and literals.
  int64_t evaluate(mlir::Value node);

private:
  /// Each value computed so far, encoded as the `imm` of a Const.
  llvm::DenseMap<mlir::Value, int64_t> known;
};

} // namespace dagplan::importer
