// Verifies the kernel of a launch.

#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::plan {

/// Checks that a launch gives its kernel the right buffers and parameters, and
/// that the code generator can take the kernel. It does not check which
/// elements the kernel reads and writes.
mlir::LogicalResult verifyKernel(LaunchOp launch);

} // namespace dagplan::plan
