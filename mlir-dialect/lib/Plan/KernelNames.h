// Names a kernel by what it computes, for reports.

#pragma once

#include "mlir/IR/Attributes.h"

#include <string>

namespace dagplan::plan {

/// Returns a name such as "matrix product" or "gather, exp, sqrt".
std::string nameKernel(mlir::Attribute kernel);

} // namespace dagplan::plan
