// Compiles all the kernels of a plan for one target.

#pragma once

#include "dagplan/Compiler/Target/Target.h"

#include "mlir/IR/Attributes.h"

#include <filesystem>

namespace dagplan::codegen {

/// Compiles `kernels`, which are attributes of the plan dialect, into files in
/// `folder`. It records where each one's code lies in its entry of
/// `plan.kernels`, and what the code needs in the plan's header. Equal
/// arguments give equal files. Throws an Error.
///
/// With `useCache`, compiled code is kept between runs in $DAGPLAN_CACHE, or
/// else under "dagplan" in the user's folder of caches.
void compileKernels(llvm::ArrayRef<mlir::Attribute> kernels,
                    const Target &target, bool useCache,
                    const std::filesystem::path &folder, format::Plan &plan);

} // namespace dagplan::codegen
