// Declares the fusion passes. Passes.td describes them.

#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Dialect/Dag/GraphPass.h"

namespace dagplan::fusion {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

/// These plan for `machine`. Made from its options alone, each of these passes
/// plans for a typical machine.
std::unique_ptr<mlir::Pass>
createSplitReductions(const codegen::Machine &machine);
std::unique_ptr<mlir::Pass> createInlineMaps(const codegen::Machine &machine,
                                             double storeCost);
std::unique_ptr<mlir::Pass>
createBlockProducts(const codegen::Machine &machine);
std::unique_ptr<mlir::Pass> createFormGroups(const codegen::Machine &machine,
                                             double storeCost, bool earlyTiles);

} // namespace dagplan::fusion
