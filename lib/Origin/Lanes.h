// Applies any scalar operation to a block of values. It adds to the compiler's
// arithmetic the cases for which that cannot promise a kernel's bits.

#pragma once

#include "Values.h"
#include "dagplan/Dialect/Dag/Expr.h"

#include <bit>

namespace dagplan::origin {

/// The values of one instruction for a block of elements. Each part is encoded
/// as the `imm` of a Const.
struct Lanes {
  Lanes(DType type, size_t count)
      : type(type), real(count), imag(isComplex(type) ? count : 0) {}

  /// These two need an inexact type.
  Inexact at(size_t k) const {
    return {std::bit_cast<double>(real[k]),
            imag.empty() ? 0 : std::bit_cast<double>(imag[k])};
  }
  void set(size_t k, Inexact value);

  Finiteness finiteness(size_t k) const {
    return isInexact(type) ? finitenessOf(at(k)) : Finiteness::Finite;
  }
  void setOrigin(size_t k, Origin origin) {
    origins.resize(real.size());
    origins[k] = origin;
  }
  void copyLane(size_t k, const Lanes &from);

  DType type;
  std::vector<int64_t> real, imag;
  /// Only the entries of values that are not finite exist and mean something.
  std::vector<Origin> origins;
};

/// Computes the first `count` values of `result`, but not their origins.
void applyToLanes(dag::Opcode op, llvm::ArrayRef<const Lanes *> args,
                  Lanes &result, size_t count);

} // namespace dagplan::origin
