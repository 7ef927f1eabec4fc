// The handling of floating-point modifiers, which arithmetic, comparisons and
// conversions share.

#pragma once

#include "Statement.h"

namespace standin {

/// Takes .rn, .rz, .rm or .rp.
void takeRounding(Statement &statement);

/// Emits the instruction, with steps before and after it for .ftz and .sat.
void emitFloat(Statement &statement, Handler run, Type source, Type result);

} // namespace standin
