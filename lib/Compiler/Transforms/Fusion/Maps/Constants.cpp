// Evaluates maps of constants at plan time, within limits on work and size.

#include "dagplan/Compiler/Transforms/Fusion/Constants.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

int64_t bytesOf(Value value) {
  return dag::sizeOf(value) * itemSize(dag::dtypeOf(value));
}

} // namespace

std::optional<scalar::ConstantArray> constantArray(Value value) {
  auto constant = value.getDefiningOp<dag::ConstantOp>();
  if (!constant)
    return std::nullopt;
  return scalar::ConstantArray{constant.getData().getDtype(),
                               dag::shapeOf(value),
                               constant.getData().getBytes()};
}

Value createConstant(OpBuilder &builder, Location location, DType dtype,
                     ArrayRef<int64_t> shape, StringRef bytes) {
  MLIRContext *context = builder.getContext();
  return dag::ConstantOp::create(
      builder, location,
      RankedTensorType::get(shape, dag::elementType(context, dtype)),
      dag::DataAttr::get(context, dtype, bytes));
}

std::optional<std::string> evaluateConstants(const Expr &expr,
                                             ArrayRef<int64_t> shape,
                                             ValueRange operands) {
  // The work allowed is in proportion to the data, so that planning stays
  // linear in its input.
  constexpr int64_t baseWork = int64_t{1} << 24;
  constexpr int64_t workPerByte = 128;
  int64_t maxWork = baseWork;
  SmallVector<scalar::ConstantArray> arrays;
  for (Value operand : operands) {
    std::optional<scalar::ConstantArray> array = constantArray(operand);
    if (!array)
      return std::nullopt;
    arrays.push_back(*array);
    maxWork += workPerByte * bytesOf(operand);
  }
  return scalar::evaluate(expr, shape, arrays, maxWork);
}

bool isPredictable(const Instr &instr) {
  return !isInexact(instr.type) ||
         llvm::is_contained({Opcode::Const, Opcode::Operand, Opcode::At,
                             Opcode::Cast, Opcode::Select},
                            instr.op);
}

Value foldToConstant(dag::MapOp map) {
  // The result must be tiny or about as large as the operands, so that a small
  // table is never expanded into a large array.
  constexpr int64_t alwaysSmallBytes = 4096;
  int64_t operandBytes = 0;
  for (Value operand : map.getInputs()) {
    if (!operand.getDefiningOp<dag::ConstantOp>())
      return nullptr;
    operandBytes += bytesOf(operand);
  }
  if (bytesOf(map) > std::max(alwaysSmallBytes, operandBytes * 3 / 2))
    return nullptr;
  std::optional<std::string> bytes =
      dag::sizeOf(map) == 0
          ? std::string()
          : evaluateConstants(exprOf(map), dag::shapeOf(map), map.getInputs());
  if (!bytes)
    return nullptr;
  OpBuilder builder(map);
  return createConstant(builder, map.getLoc(), dag::dtypeOf(map),
                        dag::shapeOf(map), *bytes);
}

} // namespace dagplan::fusion
