#include "dagplan/Dialect/Dag/Inference.h"
#include "Fault.h"

#include "dagplan/Dialect/Dag/Promotion.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

llvm::Error checkAxis(int64_t axis, size_t axes) {
  if (axis < 0 || std::cmp_greater_equal(axis, axes))
    return fault("axis {0} is out of range for {1} axes", axis, axes);
  return llvm::Error::success();
}

bool equalOffAxis(ArrayRef<int64_t> a, ArrayRef<int64_t> b, int64_t axis) {
  return a.size() == b.size() && a.take_front(axis) == b.take_front(axis) &&
         a.drop_front(axis + 1) == b.drop_front(axis + 1);
}

Inferred promotedArray(ValueRange inputs, ArrayRef<int64_t> shape) {
  return arrayType(inputs.front().getContext(), shape,
                   resultType(llvm::map_to_vector(inputs, dtypeOf)));
}

RankedTensorType typeOf(Value value) {
  return cast<RankedTensorType>(value.getType());
}

bool isIntegerVector(Value value) {
  return shapeOf(value).size() == 1 && isInteger(dtypeOf(value));
}

} // namespace

Inferred inferStack(ValueRange inputs, int64_t axis) {
  if (inputs.empty())
    return fault("there is nothing to stack");
  SmallVector<int64_t> shape(shapeOf(inputs.front()));
  if (llvm::Error error = checkAxis(axis, shape.size() + 1))
    return error;
  for (auto [k, input] : llvm::enumerate(inputs))
    if (shapeOf(input) != ArrayRef(shape))
      return fault("operand {0} has shape {1}, but operand 0 has {2}", k,
                   describeShape(shapeOf(input)), describeShape(shape));
  shape.insert(shape.begin() + axis, static_cast<int64_t>(inputs.size()));
  return promotedArray(inputs, shape);
}

Inferred inferConcatenate(ValueRange inputs, int64_t axis) {
  if (inputs.empty())
    return fault("there is nothing to concatenate");
  ArrayRef<int64_t> first = shapeOf(inputs.front());
  if (llvm::Error error = checkAxis(axis, first.size()))
    return error;
  SmallVector<int64_t> shape(first);
  shape[axis] = 0;
  for (auto [k, input] : llvm::enumerate(inputs)) {
    if (!equalOffAxis(shapeOf(input), first, axis))
      return fault("operand {0} has shape {1}, which differs from operand 0's "
                   "{2} off axis {3}",
                   k, describeShape(shapeOf(input)), describeShape(first),
                   axis);
    // Past the limit the result is refused, so stop before the sum overflows.
    if (shape[axis] <= maxTensorBytes)
      shape[axis] += shapeOf(input)[axis];
  }
  return promotedArray(inputs, shape);
}

Inferred inferRoll(Value input, int64_t shift, int64_t axis) {
  if (llvm::Error error = checkAxis(axis, shapeOf(input).size()))
    return error;
  int64_t extent = shapeOf(input)[axis];
  if (shift < 0 || (shift > 0 && shift >= extent))
    return fault("the shift {0} is not reduced modulo the extent {1}", shift,
                 extent);
  return typeOf(input);
}

Inferred inferTranspose(Value input, ArrayRef<int64_t> axes) {
  ArrayRef<int64_t> from = shapeOf(input);
  if (!std::ranges::is_permutation(
          axes, llvm::to_vector(llvm::seq(std::ssize(from)))))
    return fault("{0} is not a permutation of {1} axes", describeShape(axes),
                 from.size());
  return typeOf(input).clone(
      llvm::map_to_vector(axes, [&](int64_t axis) { return from[axis]; }));
}

Inferred inferReshape(Value input, ArrayRef<int64_t> shape) {
  Inferred type = arrayType(input.getContext(), shape, dtypeOf(input));
  if (type && type->getNumElements() != sizeOf(input))
    return fault("cannot reshape {0} to {1}", describeShape(shapeOf(input)),
                 describeShape(shape));
  return type;
}

Inferred inferUpdate(Value input, Value rows, Value start, int64_t axis) {
  ArrayRef<int64_t> shape = shapeOf(input);
  if (llvm::Error error = checkAxis(axis, shape.size()))
    return error;
  if (!equalOffAxis(shapeOf(rows), shape, axis) ||
      shapeOf(rows)[axis] > shape[axis])
    return fault("rows of shape {0} do not fit in {1} along axis {2}",
                 describeShape(shapeOf(rows)), describeShape(shape), axis);
  if (!shapeOf(start).empty() || !isInteger(dtypeOf(start)))
    return fault("the start must be an integer scalar, but is {0}",
                 describeType(start.getType()));
  return typeOf(input);
}

Inferred inferCsrMatmul(Value values, Value columns, Value rowStarts, Value x) {
  if (!isIntegerVector(columns) || shapeOf(values) != shapeOf(columns))
    return fault("expected a vector of values and an integer column for each, "
                 "found {0} and {1}",
                 describeType(values.getType()),
                 describeType(columns.getType()));
  if (!isIntegerVector(rowStarts) || sizeOf(rowStarts) == 0)
    return fault("the row starts must be a vector of at least one integer, but "
                 "are {0}",
                 describeType(rowStarts.getType()));
  if (shapeOf(x).empty())
    return fault("a sparse matrix cannot multiply a scalar");
  SmallVector<int64_t> shape(shapeOf(x));
  shape.front() = sizeOf(rowStarts) - 1;
  return promotedArray({values, x}, shape);
}

Inferred inferResult(Operation *callee, StringRef name) {
  SmallVector<StringRef> names;
  if (auto kernel = dyn_cast<KernelOp>(callee)) {
    for (auto param : kernel.getParams().getAsRange<ParamAttr>()) {
      if (param.getRole() != ParamRole::Out)
        continue;
      if (param.getName() == name)
        return param.getArrayType();
      names.push_back(param.getName());
    }
  } else {
    OutputsOp outputs = cast<FunctionOp>(callee).getOutputs();
    for (auto [output, value] :
         llvm::zip(outputs.getNames().getAsValueRange<StringAttr>(),
                   outputs.getValues())) {
      if (output == name)
        return typeOf(value);
      names.push_back(output);
    }
  }
  return fault("the call has no result '{0}', only [{1}]", name,
               llvm::join(names, ", "));
}

} // namespace dagplan::dag
