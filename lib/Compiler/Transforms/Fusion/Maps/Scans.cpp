// A cumulative sum is a tree of short sums, and the position of an extremum
// comes from two reductions.

#include "Scans.h"

#include "dagplan/Rules/Ufuncs.h"

#include <bit>

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// A longer block would need fewer maps, but more reads for each element.
int64_t scanBlockOf(Value input, int64_t axis) {
  int64_t extent = dag::shapeOf(input)[axis];
  return extent <= maxShortScan ? extent : 4;
}

/// Adds the elements from the start of a block up to `position`, in order.
InstrId sumWithinBlock(MapBuilder &scalars, Value input, int64_t axis,
                       DType dtype, InstrId position) {
  int64_t scanBlock = scanBlockOf(input, axis);
  // Adding -0 changes nothing, not even the sign of a zero.
  auto minusZero = std::bit_cast<int64_t>(-0.0);
  InstrId nothing = scalars.make(Instr{Opcode::Const,
                                       dtype,
                                       {},
                                       isInexact(dtype) ? minusZero : 0,
                                       isComplex(dtype) ? minusZero : 0});
  InstrId offset = scalars.binaryWith(Opcode::Mod, position, scanBlock);
  Indices indices = scalars.indices();
  InstrId sum = nothing;
  for (int64_t back = scanBlock - 1; back >= 0; --back) {
    indices[axis] =
        scalars.clamp(scalars.binaryWith(Opcode::Sub, position, back),
                      dag::shapeOf(input)[axis]);
    InstrId term = scalars.cast(scalars.read(input, indices), dtype);
    sum = scalars.add(
        sum, scalars.select(scalars.binaryWith(Opcode::Lt, offset, back),
                            nothing, term));
  }
  return sum;
}

} // namespace

/// An element is the sum within its block, plus the cumulative sum of the
/// totals of the earlier blocks. The work is therefore linear in the extent.
// NOLINTNEXTLINE(misc-no-recursion): each call has a quarter of the extent.
InstrId cumulativeSum(OpBuilder &builder, Location location,
                      MapBuilder &scalars, Value input, int64_t axis,
                      DType dtype) {
  int64_t scanBlock = scanBlockOf(input, axis);
  InstrId position = scalars.index(axis);
  InstrId own = sumWithinBlock(scalars, input, axis, dtype, position);
  // Nothing needs the total of the last block.
  Shape shape(scalars.shape());
  shape[axis] = (shape[axis] - 1) / scanBlock;
  if (shape[axis] == 0)
    return own;

  MapBuilder blocks(shape);
  InstrId end = blocks.scaleAdd(blocks.index(axis), scanBlock,
                                blocks.integer(scanBlock - 1));
  Value totals = blocks.create(builder, location,
                               sumWithinBlock(blocks, input, axis, dtype, end));
  Value earlier = blocks.create(
      builder, location,
      cumulativeSum(builder, location, blocks, totals, axis, dtype));

  Indices indices = scalars.indices();
  InstrId block = scalars.binaryWith(Opcode::FloorDiv, position, scanBlock);
  indices[axis] =
      scalars.clamp(scalars.binaryWith(Opcode::Sub, block, 1), shape[axis]);
  return scalars.select(scalars.binaryWith(Opcode::Lt, position, scanBlock),
                        own, scalars.add(scalars.read(earlier, indices), own));
}

/// A long last axis is read only once. The extrema of its blocks tell which
/// block to search.
// NOLINTNEXTLINE(misc-no-recursion): each call has one element for each block.
InstrId positionOfExtremum(OpBuilder &builder, Location location,
                           MapBuilder &scalars, Value input, int64_t axis,
                           Opcode extremum) {
  constexpr int64_t shortBlock = 128, longBlock = 1024, minBlocks = 32;
  Shape shape(dag::shapeOf(input));
  int64_t extent = shape[axis];
  int64_t blockLength = extent < minBlocks * longBlock ? shortBlock : longBlock;
  DType dtype = dag::dtypeOf(input);
  Opcode op = rules::chooseLoop(extremum, dtype).op;
  // The last block overlaps the one before it.
  auto positionInBlock = [&](MapBuilder &within, InstrId block) {
    InstrId start =
        within.clamp(within.binaryWith(Opcode::Mul, block, blockLength),
                     extent - blockLength + 1);
    return within.var(0, start,
                      within.binaryWith(Opcode::Add, start, blockLength));
  };
  InstrId position = 0;
  if (axis + 1 < std::ssize(shape) || extent < minBlocks * blockLength) {
    position = scalars.var(0, scalars.integer(0), scalars.integer(extent));
  } else {
    shape[axis] = llvm::divideCeilSigned(extent, blockLength);
    MapBuilder blocks(shape);
    Indices at = blocks.indices();
    at[axis] = positionInBlock(blocks, at[axis]);
    Value extrema = blocks.create(
        builder, location, blocks.reduce(op, at[axis], blocks.read(input, at)));
    Value block = scalars.create(builder, location,
                                 positionOfExtremum(builder, location, scalars,
                                                    extrema, axis, extremum));
    position = positionInBlock(scalars, scalars.read(block, scalars.indices()));
  }
  Indices indices = scalars.indices();
  indices.insert(indices.begin() + axis, position);
  InstrId element = scalars.read(input, indices);
  Value extreme =
      scalars.create(builder, location, scalars.reduce(op, position, element));

  // If there is a NaN, the extreme is one too, and so equals no element.
  InstrId isExtreme = scalars.binary(Opcode::Eq, element,
                                     scalars.read(extreme, scalars.indices()));
  if (isInexact(dtype))
    isExtreme =
        scalars.binary(Opcode::Or, isExtreme,
                       scalars.make(Opcode::IsNan, DType::Bool, element));
  // Few vector units have a minimum of 64-bit integers.
  DType narrow = extent <= INT32_MAX ? DType::Int32 : DType::Int64;
  Value first = scalars.create(
      builder, location,
      scalars.reduce(Opcode::Min, position,
                     scalars.select(isExtreme, scalars.cast(position, narrow),
                                    scalars.integer(extent - 1, narrow))));
  return scalars.cast(scalars.read(first, scalars.indices()), DType::Int64);
}

} // namespace dagplan::fusion
