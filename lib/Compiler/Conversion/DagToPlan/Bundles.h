// Declares the choice of the temporaries that a row group stores interleaved.

#pragma once

#include "Buffers.h"

namespace dagplan::conversion {

/// A bundle is one buffer that holds several arrays interleaved, so that a
/// gather finds their elements side by side. This makes bundles of the
/// `results` of a row group that later groups gather at the same indices. All
/// `results` would otherwise be stored in C order.
void formBundles(llvm::ArrayRef<mlir::Value> results, Buffers &buffers);

} // namespace dagplan::conversion
