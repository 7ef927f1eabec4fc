#include "dagplan/Dialect/Dag/DagOps.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "dagplan/Dialect/Dag/DagDialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dagplan/Dialect/Dag/DagAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dagplan/Dialect/Dag/DagTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dagplan/Dialect/Dag/DagOps.cpp.inc"

void dagplan::dag::DagDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dagplan/Dialect/Dag/DagAttrs.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "dagplan/Dialect/Dag/DagTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "dagplan/Dialect/Dag/DagOps.cpp.inc"
      >();
}
