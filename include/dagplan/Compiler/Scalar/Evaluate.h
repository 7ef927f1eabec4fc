// Computes maps whose operands are all constant, at plan time.

#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace dagplan::scalar {

struct ConstantArray {
  DType dtype;
  llvm::ArrayRef<int64_t> shape;
  llvm::StringRef bytes;

  /// Returns the element at a position in C order, encoded as the `imm` of a
  /// Const. The dtype must not be complex.
  int64_t element(int64_t position) const;
};

/// Returns the bytes of the map's result. Returns nothing if `apply` declines
/// an operation, or if more than `maxWork` instructions would have to be
/// executed.
std::optional<std::string> evaluate(const dag::Expr &expr,
                                    llvm::ArrayRef<int64_t> shape,
                                    llvm::ArrayRef<ConstantArray> operands,
                                    int64_t maxWork);

} // namespace dagplan::scalar
