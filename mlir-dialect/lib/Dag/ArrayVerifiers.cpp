#include "dagplan/Dialect/Dag/ExprVerifier.h"
#include "dagplan/Dialect/Dag/Inference.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

LogicalResult verifyResultType(Operation *op, Inferred inferred) {
  if (!inferred)
    return op->emitError(llvm::toString(inferred.takeError()));
  Type declared = op->getResult(0).getType();
  if (declared != *inferred)
    return op->emitError() << "the result is " << describeType(*inferred)
                           << ", but is declared as " << describeType(declared);
  return success();
}

LogicalResult verifyCounter(Operation *op) {
  return verifyResultType(op, arrayType(op->getContext(), {}, DType::Int64));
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
  return verifyResultType(*this, inferEinsum(getInputs(), getSpec()));
}

LogicalResult StackOp::verify() {
  return verifyResultType(*this,
                          inferStack(getInputs(), getAxisAttr().getInt()));
}

LogicalResult ConcatenateOp::verify() {
  return verifyResultType(
      *this, inferConcatenate(getInputs(), getAxisAttr().getInt()));
}

LogicalResult RollOp::verify() {
  return verifyResultType(*this, inferRoll(getInput(), getShiftAttr().getInt(),
                                           getAxisAttr().getInt()));
}

LogicalResult TransposeOp::verify() {
  return verifyResultType(*this, inferTranspose(getInput(), getAxes()));
}

LogicalResult ReshapeOp::verify() {
  return verifyResultType(*this, inferReshape(getInput(), shapeOf(*this)));
}

LogicalResult IndexOp::verify() {
  return verifyResultType(*this, inferIndex(getOperands(), getIndex()));
}

LogicalResult UpdateOp::verify() {
  return verifyResultType(*this, inferUpdate(getInput(), getRows(), getStart(),
                                             getAxisAttr().getInt()));
}

LogicalResult CsrMatmulOp::verify() {
  return verifyResultType(
      *this, inferCsrMatmul(getValues(), getColumns(), getRowStarts(), getX()));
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
  return verifyResultType(
      *this,
      inferResult(symbols.lookupNearestSymbolFrom(*this, symbol), getName()));
}

} // namespace dagplan::dag
