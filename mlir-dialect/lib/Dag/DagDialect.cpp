// Registers the dag dialect, and holds the code that TableGen generates for it.

#include "OpSyntax.h"

#include "dagplan/Dialect/Dag/Bytecode.h"
#include "dagplan/Dialect/Dag/DagOps.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "dagplan/Dialect/Dag/DagDialect.cpp.inc"
#include "dagplan/Dialect/Dag/DagInterfaces.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dagplan/Dialect/Dag/DagAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dagplan/Dialect/Dag/DagTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dagplan/Dialect/Dag/DagOps.cpp.inc"

dagplan::dag::detail::DataAttrStorage *
dagplan::dag::detail::DataAttrStorage::construct(
    mlir::AttributeStorageAllocator &allocator, KeyTy &&tblgenKey) {
  auto [dtype, bytes] = tblgenKey;
  auto *copy = static_cast<char *>(
      allocator.allocate(bytes.size(), alignof(std::max_align_t)));
  llvm::copy(bytes, copy);
  return new (allocator.allocate<DataAttrStorage>())
      DataAttrStorage(dtype, llvm::StringRef(copy, bytes.size()));
}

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
  addInterfaces<BytecodeInterface>();
}
