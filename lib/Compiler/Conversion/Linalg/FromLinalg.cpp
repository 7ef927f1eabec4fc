// The pass that turns a function on tensors into a rank, with one map for each
// result of an op.

#include "ElementImporter.h"
#include "dagplan/Compiler/Conversion/Linalg/Passes.h"
#include "dagplan/Compiler/Transforms/Fusion/Constants.h"
#include "dagplan/Support/Fail.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::upstream {
#define GEN_PASS_DEF_CONVERTFROMLINALG
#include "dagplan/Compiler/Conversion/Linalg/Passes.h.inc"

namespace {

/// A scalar becomes an array without axes. Returns null for a type that no
/// array can have.
RankedTensorType arrayTypeOf(Type type) {
  std::optional<DType> dtype = dtypeOfUpstream(type);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!dtype ||
      (isa<ShapedType>(type) && (!tensor || !tensor.hasStaticShape())))
    return {};
  auto array =
      RankedTensorType::get(tensor ? tensor.getShape() : ArrayRef<int64_t>(),
                            dag::elementType(type.getContext(), *dtype));
  return dag::isArrayType(array) ? array : RankedTensorType();
}

class FunctionImporter {
public:
  explicit FunctionImporter(func::FuncOp function)
      : function(function), builder(function) {}

  LogicalResult run() {
    if (!function.getBody().hasOneBlock())
      return function.emitError("expected a function of one block");
    auto rank = dag::RankOp::create(builder, function.getLoc(), 0, 1, "",
                                    builder.getArrayAttr({}));
    builder.setInsertionPointToStart(&rank.getRegion().emplaceBlock());
    for (BlockArgument argument : function.getArguments()) {
      RankedTensorType type = typeOf(argument);
      if (!type)
        return failure();
      unsigned k = argument.getArgNumber();
      StringAttr name =
          nameOr(function.getArgAttr(k, dag::nameMark.name), concat("arg", k));
      // Release 0.1 marked the step by its name alone.
      if (function.getArgAttr(k, dag::stepMark.name) ||
          name == dag::stepMark.name)
        arrays[argument] =
            dag::StepOp::create(builder, argument.getLoc(), type);
      else
        arrays[argument] = dag::InputOp::create(builder, argument.getLoc(),
                                                type, name, nullptr);
    }
    for (Operation &op : function.front().without_terminator()) {
      if (op.getNumResults() == 0)
        return op.emitOpError("has no form in the dag dialect");
      for (OpResult result : op.getResults())
        if (failed(import(result)))
          return failure();
    }
    Operation *end = function.front().getTerminator();
    SmallVector<Value> values;
    SmallVector<Attribute> names;
    for (auto [k, value] : llvm::enumerate(end->getOperands())) {
      values.push_back(arrays.at(value));
      names.push_back(nameOr(function.getResultAttr(k, dag::nameMark.name),
                             concat("result", k)));
    }
    dag::OutputsOp::create(builder, end->getLoc(), values,
                           builder.getArrayAttr(names));
    eraseDeadNodes(*rank.getBody());
    return success();
  }

private:
  StringAttr nameOr(Attribute given, const std::string &otherwise) {
    auto name = dyn_cast_or_null<StringAttr>(given);
    return name ? name : builder.getStringAttr(otherwise);
  }

  static RankedTensorType typeOf(Value value) {
    RankedTensorType type = arrayTypeOf(value.getType());
    if (!type)
      emitError(value.getLoc(),
                "expected a scalar or a static tensor of a graph dtype, found ")
          << value.getType();
    return type;
  }

  Value importConstantArray(DenseElementsAttr values, DType dtype,
                            Location location) {
    std::string bytes(values.getRawData().data(), values.getRawData().size());
    // MLIR does not store booleans as one byte each.
    if (dtype == DType::Bool)
      bytes.assign(values.value_begin<bool>(), values.value_end<bool>());
    return createConstant(builder, location, dtype, values.getType().getShape(),
                          bytes);
  }

  LogicalResult import(OpResult result) {
    RankedTensorType type = typeOf(result);
    if (!type)
      return failure();
    DType dtype =
        dag::dtypeOfElement(type.getElementType()).value_or(DType::Bool);
    Location location =
        dag::nodeLocation(concat("n", arrays.size()), result.getLoc());
    ElementsAttr elements;
    matchPattern(result, m_Constant(&elements));
    auto dense = dyn_cast_or_null<DenseElementsAttr>(elements);
    if (elements && !dense)
      return result.getOwner()->emitOpError("must have dense elements");
    if (dense && !dense.isSplat()) {
      arrays[result] = importConstantArray(dense, dtype, location);
      return success();
    }
    MapBuilder scalars(type.getShape());
    FailureOr<InstrId> element =
        dense ? importConstant(scalars, dense.getSplatValue<Attribute>(), dtype)
              : importElement(scalars, result, arrays);
    if (failed(element))
      return failure();
    arrays[result] = scalars.create(builder, location, *element);
    return success();
  }

  func::FuncOp function;
  OpBuilder builder;
  DenseMap<Value, Value> arrays;
};

struct ConvertFromLinalgPass
    : impl::ConvertFromLinalgBase<ConvertFromLinalgPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto candidates = llvm::filter_to_vector(
        module.getOps<func::FuncOp>(), [&](func::FuncOp op) {
          return !op.isExternal() &&
                 (function.empty() || op.getName() == function);
        });
    if (candidates.size() != 1) {
      emitError(module.getLoc(), "expected one function to convert, found ")
          << candidates.size() << "; name it with the option 'function'";
      return signalPassFailure();
    }
    if (failed(FunctionImporter(candidates[0]).run()))
      return signalPassFailure();
    for (auto other : llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      other.erase();
  }
};

} // namespace
} // namespace dagplan::upstream
