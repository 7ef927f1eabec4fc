// Declares the choice of the temporaries that a row group stores interleaved.

#pragma once

#include "Buffers.h"

namespace dagplan::conversion {

/// Gives bundles to those of `results` that later groups gather alike.
/// `results` are maps of one row group that would otherwise be stored in C
/// order.
void formBundles(llvm::ArrayRef<mlir::Value> results, Buffers &buffers);

} // namespace dagplan::conversion
