// Converts between the layout of elements in memory and in registers, where the
// real and imaginary parts are separate vectors.

#include "ElementAccess.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace dagplan::codegen {
namespace {

/// Converts between columns, and vectors in which number k holds the rows k,
/// k + columns, and so on. Each round of shuffles swaps one bit of a vector's
/// number with one bit of the position within it.
void transposeBlock(IRBuilder<> &builder, MutableArrayRef<Value *> vectors,
                    int rows) {
  int scalars =
      int(cast<FixedVectorType>(vectors[0]->getType())->getNumElements());
  int perItem = scalars / rows;
  for (int bit = 1; bit < std::ssize(vectors); bit *= 2) {
    std::array<SmallVector<int>, 2> masks;
    for (int k = 0; k < scalars; ++k) {
      int source = (k & (bit * perItem) ? scalars : 0) + (k & ~(bit * perItem));
      masks[0].push_back(source);
      masks[1].push_back(source + bit * perItem);
    }
    for (int k = 0; k < std::ssize(vectors); ++k)
      if (!(k & bit)) {
        Value *low = vectors[k], *high = vectors[k | bit];
        vectors[k] = builder.CreateShuffleVector(low, high, masks[0]);
        vectors[k | bit] = builder.CreateShuffleVector(low, high, masks[1]);
      }
  }
}

} // namespace

KernelFunction::Values loadColumns(IRBuilder<> &builder, FixedVectorType *item,
                                   ArrayRef<Value *> rows, int64_t columns) {
  Type *type = FixedVectorType::get(item->getElementType(),
                                    columns * item->getNumElements());
  KernelFunction::Values vectors;
  for (int64_t k = 0; k < columns; ++k) {
    KernelFunction::Values pieces;
    for (int64_t row = k; row < std::ssize(rows); row += columns)
      pieces.push_back(builder.CreateAlignedLoad(type, rows[row], Align(1)));
    vectors.push_back(pieces.size() == 1 ? pieces[0]
                                         : concatenateVectors(builder, pieces));
  }
  transposeBlock(builder, vectors, int(rows.size()));
  return vectors;
}

void storeColumns(IRBuilder<> &builder, ArrayRef<Value *> rows,
                  KernelFunction::Values columns) {
  transposeBlock(builder, columns, int(rows.size()));
  size_t perItem =
      cast<FixedVectorType>(columns[0]->getType())->getNumElements() /
      rows.size();
  for (auto [k, vector] : enumerate(columns))
    for (size_t row = k; row < rows.size(); row += columns.size())
      builder.CreateAlignedStore(
          builder.CreateShuffleVector(
              vector, createSequentialMask((row - k) * perItem,
                                           columns.size() * perItem, 0)),
          rows[row], Align(1));
}

ElementAccess::ElementAccess(KernelFunction &kernel,
                             const Operations &operations, DType dtype)
    : kernel(kernel), builder(kernel.builder), dtype(dtype),
      part(operations.storedType(dtype)), alignment(itemSize(realType(dtype))) {
}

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

void ElementAccess::storePastCaches(Value *address, Number vector) {
  int64_t bytes = kernel.machine.vectorBytes;
  Value *excess = builder.CreateAnd(
      builder.CreatePtrToInt(address, builder.getInt64Ty()), bytes - 1);
  kernel.branch(
      builder.CreateIsNull(excess),
      [&] {
        Metadata *yes = ConstantAsMetadata::get(builder.getInt32(1));
        builder.CreateAlignedStore(vector.real, address, Align(bytes))
            ->setMetadata(LLVMContext::MD_nontemporal,
                          MDNode::get(builder.getContext(), yes));
        return KernelFunction::Values();
      },
      [&] {
        store(address, vector);
        return KernelFunction::Values();
      });
}

SmallVector<Number> ElementAccess::loadStrided(Value *first, unsigned lanes,
                                               int64_t stride,
                                               int64_t components) {
  int64_t step = std::abs(stride);
  assert(components == 1 || isShuffled(stride, lanes));
  if (stride == 1 || lanes == 1)
    return {load(first, lanes)};
  if (!isShuffled(stride, lanes)) {
    SmallVector<Value *> offsets;
    for (int64_t lane = 0; lane < lanes; ++lane)
      offsets.push_back(builder.getInt64(lane * stride));
    return {gather(first, offsets)};
  }
  // The last load overlaps the one before it, so that it ends at an element
  // which is wanted, and so lies within the array.
  int64_t lowest = std::min<int64_t>(stride * (lanes - 1), 0);
  int64_t lastStart = lowest + step * (lanes - 1) + components - lanes;
  SmallVector<Number> results(components);
  for (int64_t chunk = 0; chunk < step; ++chunk) {
    int64_t start = std::min(lowest + chunk * lanes, lastStart);
    Number loaded = load(address(first, builder.getInt64(start)), lanes);
    for (auto [component, result] : enumerate(results)) {
      SmallVector<int> mask;
      for (int64_t lane = 0; lane < lanes; ++lane) {
        int64_t place = lane * stride + int64_t(component) - start;
        mask.push_back(int(place >= 0 && place < lanes ? lanes + place : lane));
      }
      auto merge = [&](Value *earlier, Value *later) {
        return builder.CreateShuffleVector(
            earlier ? earlier : PoisonValue::get(later->getType()), later,
            mask);
      };
      result = {merge(result.real, loaded.real),
                loaded.imag ? merge(result.imag, loaded.imag) : nullptr};
    }
  }
  return results;
}

void ElementAccess::storeStrided(Value *first, Number vector, int64_t stride) {
  int64_t lanes =
      cast<FixedVectorType>(vector.real->getType())->getNumElements();
  for (int64_t lane = 0; lane < lanes; ++lane)
    store(address(first, builder.getInt64(lane * stride)),
          vector.map([&](Value *parts) {
            return builder.CreateExtractElement(parts, lane);
          }));
}

void ElementAccess::storeInterleaved(Value *address, ArrayRef<Number> vectors) {
  unsigned lanes =
      cast<FixedVectorType>(vectors[0].real->getType())->getNumElements();
  auto interleave = [&](Value *Number::*member) {
    auto parts =
        map_to_vector(vectors, [&](Number each) { return each.*member; });
    return builder.CreateShuffleVector(
        concatenateVectors(builder, parts),
        createInterleaveMask(lanes, vectors.size()));
  };
  store(address, {interleave(&Number::real),
                  isComplex(dtype) ? interleave(&Number::imag) : nullptr});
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
