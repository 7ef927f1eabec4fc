#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::conversion {

/// A loop variable that runs from 0: an Index or a Var, by its bit.
struct Dimension {
  dag::LoopSet variable = 0;
  int64_t extent = 1;
};

/// What one row is computed over. The threads of a row take turns along
/// `inner`, and each of them covers all of `outer`.
struct RowDomain {
  /// The axes of a map of a row group, without the rows.
  static RowDomain of(mlir::Value map);

  llvm::SmallVector<Dimension, 3> outer;
  Dimension inner;

  fusion::Shape outerShape() const;
  int64_t outerSize() const { return llvm::product_of(outerShape()); }
  /// How many positions along `inner` each of `lanes` threads has.
  int64_t slots(int64_t lanes) const {
    return llvm::divideCeilSigned(inner.extent, lanes);
  }
};

int64_t rowAxisOf(mlir::Value map);

/// What stands for each loop variable of a map, at one point of a kernel.
class Bindings {
public:
  void bind(dag::LoopSet variable, fusion::InstrId value) {
    values[variable] = value;
  }
  void bind(const RowDomain &domain, llvm::ArrayRef<fusion::InstrId> outer,
            fusion::InstrId inner);

  /// For an Index or Var that is bound.
  std::optional<fusion::InstrId> lookup(const fusion::Instr &instr) const;
  /// The element's index, with 0 on the axes that are not bound.
  fusion::Indices indices(scalar::Simplifier &expr, size_t axes) const;

private:
  llvm::SmallDenseMap<dag::LoopSet, fusion::InstrId, 8> values;
};

} // namespace dagplan::conversion
