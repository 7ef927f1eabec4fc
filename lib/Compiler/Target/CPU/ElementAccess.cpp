// Converts between the layout of elements in memory and in registers, where the
// real and imaginary parts are separate vectors.

#include "ElementAccess.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace dagplan::codegen {

ElementAccess::ElementAccess(KernelFunction &kernel,
                             const Operations &operations, DType dtype)
    : builder(kernel.builder), dtype(dtype), part(operations.storedType(dtype)),
      alignment(itemSize(realType(dtype))) {}

Value *ElementAccess::address(Value *base, Value *offset) {
  return builder.CreateGEP(isComplex(dtype) ? ArrayType::get(part, 2) : part,
                           base, offset);
}

Value *ElementAccess::toRegister(Value *stored) {
  return dtype == DType::Bool ? builder.CreateIsNotNull(stored) : stored;
}

Number ElementAccess::load(Value *address, unsigned lanes) {
  if (!isComplex(dtype))
    return {toRegister(builder.CreateAlignedLoad(
        lanes == 1 ? part : FixedVectorType::get(part, lanes), address,
        alignment))};
  Value *parts = builder.CreateAlignedLoad(
      FixedVectorType::get(part, 2 * lanes), address, alignment);
  auto pick = [&](unsigned first) {
    return lanes == 1 ? builder.CreateExtractElement(parts, first)
                      : builder.CreateShuffleVector(
                            parts, createStrideMask(first, 2, lanes));
  };
  return {pick(0), pick(1)};
}

void ElementAccess::store(Value *address, Number value) {
  auto *vector = dyn_cast<FixedVectorType>(value.real->getType());
  Value *stored = value.real;
  if (dtype == DType::Bool)
    stored =
        builder.CreateZExt(stored, stored->getType()->getWithNewType(part));
  else if (value.imag && vector)
    stored = builder.CreateShuffleVector(
        value.real, value.imag,
        createInterleaveMask(vector->getNumElements(), 2));
  else if (value.imag)
    builder.CreateAlignedStore(
        value.imag, builder.CreateConstGEP1_64(part, address, 1), alignment);
  builder.CreateAlignedStore(stored, address, alignment);
}

Number ElementAccess::gather(Value *base, ArrayRef<Value *> offsets) {
  auto gatherPart = [&](Value *first) {
    Value *result =
        PoisonValue::get(FixedVectorType::get(part, offsets.size()));
    for (auto [lane, offset] : enumerate(offsets))
      result = builder.CreateInsertElement(
          result,
          builder.CreateAlignedLoad(part, address(first, offset), alignment),
          lane);
    return result;
  };
  return {toRegister(gatherPart(base)),
          isComplex(dtype)
              ? gatherPart(builder.CreateConstGEP1_64(part, base, 1))
              : nullptr};
}

} // namespace dagplan::codegen
