// Converts between MLIR's tensor types and dagplan's dtypes and shapes.

#include "dagplan/Dialect/Dag/DagOps.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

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
  if (!tensor || tensor.getEncoding())
    return false;
  std::optional<DType> dtype = dtypeOfElement(tensor.getElementType());
  return dtype && rules::isValidShape(*dtype, tensor.getShape());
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
