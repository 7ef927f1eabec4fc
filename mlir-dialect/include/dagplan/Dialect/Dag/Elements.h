// Converts between the bytes of a constant array and Const instructions.

#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

#include "llvm/ADT/StringRef.h"

#include <string>

namespace dagplan::dag {

/// Reads element `position` of a constant array's data as a Const.
Instr elementAt(DType dtype, llvm::StringRef bytes, int64_t position);

/// Appends the value of a Const to the data of a constant array of its type.
void appendElement(std::string &bytes, const Instr &constant);

} // namespace dagplan::dag
