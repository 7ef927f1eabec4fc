#pragma once

#include "Statement.h"

namespace standin {

/// Takes .rn, .rz, .rm or .rp.
void takeRounding(Statement &statement);

/// Emits the instruction, between steps for its .ftz and .sat.
void emitFloat(Statement &statement, Handler run, Type source, Type result);

} // namespace standin
