// Verifies that each mark has its declared type, and stands where it has a
// meaning.

#include "dagplan/Dialect/Dag/DagOps.h"

#include "dagplan/Support/Error.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

template <typename Declaration>
bool hasOtherType(Mark<Declaration> mark, NamedAttribute attribute) {
  return attribute.getName() == mark.name &&
         !isa<typename Mark<Declaration>::Attr>(attribute.getValue());
}

bool hasArray(Operation *op) {
  return op->getNumResults() == 1 && isArrayType(op->getResultTypes()[0]);
}

LogicalResult verifyLayout(Operation *op, bool isStaging) try {
  if (isStaging && stagingMark.of(op) && !isa<SendOp>(op))
    return op->emitError("invalid_layout: only a send has a staging");
  if (!isStaging && layoutMark.of(op) && !hasArray(op))
    return op->emitError("invalid_layout: only an array has a layout");
  return success();
} catch (const Error &error) {
  return op->emitError(error.what());
}

LogicalResult verifyInSignature(Operation *function, NamedAttribute attribute,
                                bool isArgument) {
  StringRef name = attribute.getName();
  if (name != nameMark.name && (name != stepMark.name || !isArgument))
    return function->emitError() << name << " cannot mark "
                                 << (isArgument ? "an argument" : "a result");
  if (hasOtherType(nameMark, attribute))
    return function->emitError() << name << " must be a string";
  if (hasOtherType(stepMark, attribute))
    return function->emitError() << name << " cannot have a value";
  return success();
}

} // namespace

LogicalResult DagDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attribute) {
  StringRef name = attribute.getName();
  auto isWrongFor = [&](auto... marks) {
    return (hasOtherType(marks, attribute) || ...);
  };
  if (isWrongFor(storedMark, symbolicMark, groupedMark, tracedMark,
                 sameOnAllRanksMark))
    return op->emitError() << name << " cannot have a value";
  if (isWrongFor(endTileMark, stagingTileMark))
    return op->emitError() << name << " must be an array<i64>";
  if (isWrongFor(labelMark, placementMark, rowsMark))
    return op->emitError() << name << " must be a string";
  if ((name == rowsMark.name || name == sameOnAllRanksMark.name) &&
      !(isa<InputOp>(op) && isa_and_present<RankOp>(op->getParentOp())))
    return op->emitError() << "only an input of a rank can have " << name;
  if (name == nameMark.name || name == stepMark.name)
    return op->emitError() << name << " belongs in the signature of a function";
  if (name == layoutMark.name || name == stagingMark.name)
    return verifyLayout(op, name == stagingMark.name);
  if (name == placementMark.name && !hasArray(op))
    return op->emitError("placement: only an array has one");
  auto isListOf = [&](auto isEntry) {
    auto list = dyn_cast<ArrayAttr>(attribute.getValue());
    return list && llvm::all_of(list, isEntry);
  };
  if (name == materializedMark.name && !isListOf(llvm::IsaPred<StringAttr>))
    return op->emitError() << name << " must be an array of strings";
  if (name == inlinedMark.name && !isListOf(llvm::IsaPred<InlinedAttr>))
    return op->emitError() << name << " must be an array of #dag.inlined";
  if (name == rowAxisMark.name && !isa<MapOp>(op))
    return op->emitError() << "only a map can have " << name;
  if (name == wavefrontMark.name && !isa<GroupOp>(op))
    return op->emitError() << "only a group can have " << name;
  if (name == extentUsesMark.name || name == batchMark.name ||
      name == apartWorldSizeMark.name || name == partMark.name ||
      name == rowAxisMark.name || name == wavefrontMark.name) {
    auto count = dyn_cast<IntegerAttr>(attribute.getValue());
    if (!count || !count.getType().isSignlessInteger(64) ||
        !count.getValue().isIntN(31))
      return op->emitError() << name << " must be an i64 in [0, 2^31)";
  }
  return success();
}

LogicalResult DagDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                   unsigned,
                                                   NamedAttribute attribute) {
  return verifyInSignature(op, attribute, /*isArgument=*/true);
}

LogicalResult
DagDialect::verifyRegionResultAttribute(Operation *op, unsigned, unsigned,
                                        NamedAttribute attribute) {
  return verifyInSignature(op, attribute, /*isArgument=*/false);
}

} // namespace dagplan::dag
