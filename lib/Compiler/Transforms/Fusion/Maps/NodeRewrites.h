// The rewrites of a map that may change the last bits of its values.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// Writes out the small whole powers and a short reduction of `result`, which
/// is the instance of `written` in `scalars`. With `dropsZeros` it also drops
/// added zeros. Without `hasFma`, fewer powers can be written out accurately.
///
/// A node must have one value for all its readers, so this is only for a whole
/// map of which no copy has been made yet.
InstrId rewriteNode(MapBuilder &scalars, const Expr &written, InstrId result,
                    bool dropsZeros, bool hasFma);

} // namespace dagplan::fusion
