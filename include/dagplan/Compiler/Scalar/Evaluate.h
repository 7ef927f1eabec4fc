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

  /// The element at a position in C order, encoded as a Const's `imm`. Not for
  /// complex numbers.
  int64_t element(int64_t position) const;
};

/// Computes a map of constants at plan time, and gives its bytes. Gives nothing
/// where `apply` declines, or if that takes over `maxWork` instructions.
std::optional<std::string> evaluate(const dag::Expr &expr,
                                    llvm::ArrayRef<int64_t> shape,
                                    llvm::ArrayRef<ConstantArray> operands,
                                    int64_t maxWork);

} // namespace dagplan::scalar
