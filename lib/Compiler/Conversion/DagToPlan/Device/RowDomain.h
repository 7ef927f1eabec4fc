// Declares the loops over which one row of a map is computed on a GPU.

#pragma once

#include "Compiler/Conversion/DagToPlan/Buffers.h"

namespace dagplan::conversion {

/// A loop from 0 to `extent`. Its variable is an Index or a Var, given by its
/// bit.
struct Dimension {
  dag::LoopSet variable = 0;
  int64_t extent = 1;
};

/// The loops of one row. The row's threads take the positions along `inner` in
/// rotation, and each thread covers all of `outer`.
struct RowDomain {
  /// Returns the axes of a map in a row group, without its axis of rows.
  static RowDomain of(mlir::Value map);

  llvm::SmallVector<Dimension, 3> outer;
  Dimension inner;

  fusion::Shape outerShape() const;
  int64_t outerSize() const { return llvm::product_of(outerShape()); }
  /// Returns how many positions along `inner` each of `lanes` threads takes. A
  /// thread's k-th position is its slot k.
  int64_t slots(int64_t lanes) const {
    return llvm::divideCeilSigned(inner.extent, lanes);
  }
};

/// The value of each loop variable of a map, at one point in a kernel.
class Bindings {
public:
  void bind(dag::LoopSet variable, fusion::InstrId value) {
    values[variable] = value;
  }
  void bind(const RowDomain &domain, llvm::ArrayRef<fusion::InstrId> outer,
            fusion::InstrId inner);

  /// Returns the value of `instr` if it is an Index or a Var that is bound.
  std::optional<fusion::InstrId> lookup(const fusion::Instr &instr) const;
  /// Returns the element's indices, with 0 on the axes that are not bound.
  fusion::Indices indices(scalar::Simplifier &expr, size_t axes) const;

private:
  llvm::SmallDenseMap<dag::LoopSet, fusion::InstrId, 8> values;
};

} // namespace dagplan::conversion
