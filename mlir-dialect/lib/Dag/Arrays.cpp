// Converts between MLIR's tensor types and dagplan's dtypes and shapes.

#include "Fault.h"

#include "dagplan/Dialect/Dag/Inference.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

bool fitsByteLimit(ArrayRef<int64_t> shape, DType dtype) {
  int64_t bytes = itemSize(dtype);
  for (int64_t extent : shape)
    if (llvm::MulOverflow(bytes, std::max<int64_t>(extent, 1), bytes))
      return false;
  return bytes <= maxTensorBytes;
}

std::optional<DType> dtypeOfInteger(IntegerType type) {
  if (type.isSignlessInteger(1))
    return DType::Bool;
  if (type.isSigned())
    return std::nullopt;
  bool isUnsigned = type.isUnsigned();
  switch (type.getWidth()) {
  case 8:
    return isUnsigned ? DType::UInt8 : DType::Int8;
  case 16:
    return isUnsigned ? DType::UInt16 : DType::Int16;
  case 32:
    return isUnsigned ? DType::UInt32 : DType::Int32;
  case 64:
    return isUnsigned ? DType::UInt64 : DType::Int64;
  default:
    return std::nullopt;
  }
}

} // namespace

Type elementType(MLIRContext *context, DType dtype) {
  if (isComplex(dtype))
    return ComplexType::get(elementType(context, realType(dtype)));
  if (dtype == DType::Float32)
    return Float32Type::get(context);
  if (dtype == DType::Float64)
    return Float64Type::get(context);
  return IntegerType::get(
      context, dtype == DType::Bool ? 1 : 8 * itemSize(dtype),
      isUnsigned(dtype) ? IntegerType::Unsigned : IntegerType::Signless);
}

std::optional<DType> dtypeOfElement(Type type) {
  if (isa<Float64Type>(type))
    return DType::Float64;
  if (isa<Float32Type>(type))
    return DType::Float32;
  if (auto integer = dyn_cast<IntegerType>(type))
    return dtypeOfInteger(integer);
  auto complex = dyn_cast<ComplexType>(type);
  if (complex && complex.getElementType().isF64())
    return DType::Complex128;
  if (complex && complex.getElementType().isF32())
    return DType::Complex64;
  return std::nullopt;
}

bool isArrayType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.getEncoding() || !tensor.hasStaticShape() ||
      tensor.getRank() > maxAxes)
    return false;
  std::optional<DType> dtype = dtypeOfElement(tensor.getElementType());
  return dtype && fitsByteLimit(tensor.getShape(), *dtype);
}

Inferred arrayType(MLIRContext *context, ArrayRef<int64_t> shape, DType dtype) {
  if (std::ssize(shape) > maxAxes)
    return fault("an array has at most {0} axes, but this has {1}", maxAxes,
                 shape.size());
  if (llvm::any_of(shape, [](int64_t extent) { return extent < 0; }))
    return fault("the shape {0} has a negative extent", describeShape(shape));
  if (!fitsByteLimit(shape, dtype))
    return fault("{0}{1} is too large: an array has at most {2} bytes",
                 dtypeName(dtype), describeShape(shape), maxTensorBytes);
  return RankedTensorType::get(shape, elementType(context, dtype));
}

DType dtypeOf(Value value) {
  if (auto tensor = dyn_cast<RankedTensorType>(value.getType()))
    return *dtypeOfElement(tensor.getElementType());
  return *dtypeOfElement(cast<ShapedType>(value.getType()).getElementType());
}

ArrayRef<int64_t> shapeOf(Value value) {
  // The concrete type spares a search for the interface.
  if (auto tensor = dyn_cast<RankedTensorType>(value.getType()))
    return tensor.getShape();
  return cast<ShapedType>(value.getType()).getShape();
}

int64_t sizeOf(Value value) {
  return ShapedType::getNumElements(shapeOf(value));
}

std::string describeType(Type type) {
  auto shaped = cast<ShapedType>(type);
  std::optional<DType> dtype = dtypeOfElement(shaped.getElementType());
  return std::string(dtype ? dtypeName(*dtype) : "") +
         describeShape(shaped.getShape());
}

} // namespace dagplan::dag
