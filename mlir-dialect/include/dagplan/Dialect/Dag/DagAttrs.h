// The attributes of the dag dialect.

#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpImplementation.h"

namespace dagplan::dag {

enum class ParamRole : uint8_t { In, Out, Scalar };

} // namespace dagplan::dag

#define GET_ATTRDEF_CLASSES
#include "dagplan/Dialect/Dag/DagAttrs.h.inc"
