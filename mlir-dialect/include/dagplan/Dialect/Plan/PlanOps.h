#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Format/Transfer.h"

#include "dagplan/Dialect/Plan/PlanDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dagplan/Dialect/Plan/PlanAttrs.h.inc"

namespace dagplan::plan {

bool isBufferType(mlir::Type type);

/// With the padding of its tiles.
int64_t bytesOf(mlir::Value buffer);

/// On a `dag.send` or `dag.recv` whose array holds another in a tiled layout.
constexpr llvm::StringLiteral wholeShapeAttrName = "plan.whole_shape";

/// Its users, with the starts and waits that touch it in place of a message.
llvm::SmallVector<mlir::Operation *> actionsUsing(mlir::Value buffer);

/// On a module that holds one rank planned apart: the size of its job.
constexpr llvm::StringLiteral apartWorldSizeAttrName = "dag.apart_world_size";
/// 0 for a module that holds a whole job.
int64_t apartWorldSize(mlir::ModuleOp module);

} // namespace dagplan::plan

#define GET_OP_CLASSES
#include "dagplan/Dialect/Plan/PlanOps.h.inc"
