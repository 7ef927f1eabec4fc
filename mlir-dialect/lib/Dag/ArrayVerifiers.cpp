// Verifies the ops that stand for a graph's nodes, mostly by inferring the type
// of the result again.

#include "dagplan/Dialect/Dag/ExprVerifier.h"
#include "dagplan/Dialect/Dag/Inference.h"
#include "dagplan/Rules/ArrayOps.h"
#include "dagplan/Rules/EinsumSpec.h"
#include "dagplan/Support/Error.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

/// Compares the op's result with the type that `infer` gives. An Error must end
/// here, because MLIR is built without exceptions.
LogicalResult verifyResultType(Operation *op,
                               function_ref<rules::ArrayType()> infer) {
  try {
    rules::ArrayType inferred = infer();
    auto [dtype, shape] = typeOf(op->getResult(0));
    if (dtype == inferred.dtype && llvm::equal(shape, inferred.shape))
      return success();
    return op->emitError() << "the result is "
                           << describeArray(inferred.dtype, inferred.shape)
                           << ", but is declared as "
                           << describeArray(dtype, shape);
  } catch (const Error &error) {
    return op->emitError(error.what());
  }
}

LogicalResult verifyCounter(Operation *op) {
  return verifyResultType(op,
                          [] { return rules::ArrayType(DType::Int64, {}); });
}

} // namespace

LogicalResult InputOp::verify() {
  std::optional<StringRef> role = getRole();
  if (role && *role != "fixed" && *role != "stream" && *role != "output_only")
    return emitError() << "the role is '" << *role
                       << "'; expected fixed, stream or output_only";
  return success();
}

LogicalResult ConstantOp::verify() {
  DType dtype = getData().getDtype();
  StringRef bytes = getData().getBytes();
  if (dtype != dtypeOf(*this) ||
      std::ssize(bytes) != sizeOf(*this) * itemSize(dtype))
    return emitError() << bytes.size() << " bytes of " << dtypeName(dtype)
                       << " are not the data of " << describeType(getType());
  if (dtype == DType::Bool &&
      llvm::any_of(bytes.bytes(), [](uint8_t byte) { return byte > 1; }))
    return emitError("the byte of a bool is 0 or 1");
  return success();
}

LogicalResult SizeOp::verify() { return verifyCounter(*this); }

LogicalResult StepOp::verify() { return verifyCounter(*this); }

LogicalResult MapOp::verify() {
  const Expr &expr = getExpr().getValue();
  if (failed(verifyExpr(expr, getInputs().getTypes(), shapeOf(*this),
                        [&] { return emitError(); })))
    return failure();
  if (expr.results.size() != 1 || expr.root().type != dtypeOf(*this))
    return emitError() << "the expression must have one result, of type "
                       << dtypeName(dtypeOf(*this));
  return success();
}

LogicalResult EinsumOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferEinsum(typesOf(getInputs()), getSpec());
  });
}

LogicalResult StackOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferStack(typesOf(getInputs()), getAxisAttr().getInt());
  });
}

LogicalResult ConcatenateOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferConcatenate(typesOf(getInputs()),
                                   getAxisAttr().getInt());
  });
}

LogicalResult RollOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferRoll(typeOf(getInput()), getShiftAttr().getInt(),
                            getAxisAttr().getInt());
  });
}

LogicalResult TransposeOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferTranspose(typeOf(getInput()), getAxes());
  });
}

LogicalResult ReshapeOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferReshape(typeOf(getInput()), shapeOf(*this));
  });
}

LogicalResult IndexOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferIndex(typesOf(getOperands()), indexEntries(getIndex()));
  });
}

LogicalResult UpdateOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferUpdate(typeOf(getInput()), typeOf(getRows()),
                              typeOf(getStart()), getAxisAttr().getInt());
  });
}

LogicalResult AssignOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferAssign(typeOf(getInput()), typeOf(getValue()),
                              indexEntries(getIndex()));
  });
}

LogicalResult ScatterOp::verify() {
  if (getCombine() != "add" && getCombine() != "replace")
    return emitError() << "combine is '" << getCombine()
                       << "'; expected add or replace";
  return verifyResultType(*this, [&] {
    return rules::inferScatter(typeOf(getInput()), typeOf(getIndices()),
                               typeOf(getValues()));
  });
}

LogicalResult CumsumOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferCumsum(typeOf(getInput()), getAxisAttr().getInt());
  });
}

LogicalResult ArgminOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferArgExtremum(typeOf(getInput()), getAxisAttr().getInt());
  });
}

LogicalResult ArgmaxOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferArgExtremum(typeOf(getInput()), getAxisAttr().getInt());
  });
}

LogicalResult CsrMatmulOp::verify() {
  return verifyResultType(*this, [&] {
    return rules::inferCsrMatmul(typeOf(getValues()), typeOf(getColumns()),
                                 typeOf(getRowStarts()), typeOf(getX()));
  });
}

LogicalResult CheckOp::verify() {
  if (dtypeOf(getFailed()) != DType::Bool)
    return emitError() << "a check reads bool, not "
                       << dtypeName(dtypeOf(getFailed()));
  return success();
}

LogicalResult SendOp::verify() {
  if (!llvm::equal(getOperands().drop_front().getTypes(), getResultTypes()))
    return emitError("a send's result has the type of its second operand");
  return success();
}

LogicalResult ResultOp::verify() {
  if (!isa_and_present<ExternOp, CallOp>(getCall().getDefiningOp()))
    return emitError("a result reads an extern or a call");
  return success();
}

LogicalResult ResultOp::verifySymbolUses(SymbolTableCollection &symbols) {
  // The call comes first, so its symbol is already checked.
  auto call = getCall().getDefiningOp<CallOp>();
  FlatSymbolRefAttr symbol =
      call ? call.getFunctionAttr()
           : getCall().getDefiningOp<ExternOp>().getKernelAttr();
  return verifyResultType(*this, [&] {
    RankedTensorType type =
        inferResult(symbols.lookupNearestSymbolFrom(*this, symbol), getName());
    return rules::ArrayType(*dtypeOfElement(type.getElementType()),
                            type.getShape());
  });
}

} // namespace dagplan::dag
