#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::upstream {

/// Of a scalar, or of a tensor's elements. An index is an Int64.
std::optional<DType> dtypeOfUpstream(mlir::Type type);

/// A number, a boolean, or the pair of a complex number.
fusion::InstrId importConstant(fusion::MapBuilder &draft, mlir::Attribute value,
                               DType dtype);

/// An op of arith, math or complex, applied to single elements. Nothing if the
/// dag dialect has no such operation.
std::optional<fusion::InstrId>
importOperation(fusion::MapBuilder &draft, mlir::Operation *op,
                llvm::ArrayRef<fusion::InstrId> args);

/// Whether a reduction can join its terms with `op`.
bool isCombiner(mlir::Operation *op);
/// `start`, joined by `combiner` with `term` at each value of `vars`.
fusion::InstrId importReduction(fusion::MapBuilder &draft,
                                mlir::Operation *combiner,
                                llvm::ArrayRef<fusion::InstrId> vars,
                                fusion::InstrId term, fusion::InstrId start);

} // namespace dagplan::upstream
