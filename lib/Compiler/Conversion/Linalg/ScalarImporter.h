// Turns ops of MLIR's arith, math and complex dialects into scalar
// instructions.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::upstream {

/// Returns the dtype of a scalar or of a tensor's elements. An index is an
/// Int64.
std::optional<DType> dtypeOfUpstream(mlir::Type type);

/// `value` is a number, a boolean, or the pair of a complex number's parts.
fusion::InstrId importConstant(fusion::MapBuilder &scalars,
                               mlir::Attribute value, DType dtype);

/// Applies the op to single elements. Returns nothing if expressions have no
/// such operation.
std::optional<fusion::InstrId>
importOperation(fusion::MapBuilder &scalars, mlir::Operation *op,
                llvm::ArrayRef<fusion::InstrId> args);

/// Whether a reduction can join its terms with `op`.
bool isCombiner(mlir::Operation *op);
/// Combines `start` with `term` at each value of `vars`.
fusion::InstrId importReduction(fusion::MapBuilder &scalars,
                                mlir::Operation *combiner,
                                llvm::ArrayRef<fusion::InstrId> vars,
                                fusion::InstrId term, fusion::InstrId start);

} // namespace dagplan::upstream
