#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

#include "dagplan/Dialect/Plan/PlanDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dagplan/Dialect/Plan/PlanAttrs.h.inc"

namespace dagplan::plan {

bool isBufferType(mlir::Type type);

int64_t bytesOf(mlir::Value buffer);

} // namespace dagplan::plan

#define GET_OP_CLASSES
#include "dagplan/Dialect/Plan/PlanOps.h.inc"
