// Finds where the sign of a zero cannot change any result of the program.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// Returns the maps in which any zero may have either sign. Most arithmetic
/// passes such a sign on only to a result that is zero too, and a sum or a
/// comparison loses it. The sign shows in an output, or through a divisor,
/// a power, or a function such as `atan2` or `signbit`.
llvm::DenseSet<mlir::Operation *> findMapsFreeOfZeroSigns(mlir::Block &block);

} // namespace dagplan::fusion
