#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

#include "llvm/ADT/StringRef.h"

#include <string>

namespace dagplan::dag {

/// Element `position` of the data of a constant, as a Const.
Instr elementAt(DType dtype, llvm::StringRef bytes, int64_t position);

/// Adds the value of a Const to the data of a constant of its type.
void appendElement(std::string &bytes, const Instr &constant);

} // namespace dagplan::dag
