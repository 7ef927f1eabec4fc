// The GPU kernels of the Copy, Update and Check actions, and of the check of
// results. Arguments.h says what each does. Run scripts/gpu-kernels after
// changing this file.

#include "Prelude.h"

DEVICE uint64_t threadNumber() {
  return uint64_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

template <typename T>
DEVICE void copyAs(uint64_t to, uint64_t from, bool writesZero) {
  at<T>(to) = writesZero ? T{} : at<T>(from);
}

/// Copies one unit with a single load and store, or stores zero and loads
/// nothing.
DEVICE void copyUnit(uint64_t to, uint64_t from, uint64_t bytes,
                     bool writesZero = false) {
  using Pair = uint64_t __attribute__((vector_size(16)));
  if (bytes == 16)
    copyAs<Pair>(to, from, writesZero);
  else if (bytes == 8)
    copyAs<uint64_t>(to, from, writesZero);
  else if (bytes == 4)
    copyAs<uint32_t>(to, from, writesZero);
  else if (bytes == 2)
    copyAs<uint16_t>(to, from, writesZero);
  else
    copyAs<uint8_t>(to, from, writesZero);
}

/// A negative start comes out above any `maxStart`.
DEVICE uint64_t loadStart(const CopyRows &copy) {
  uint64_t bits = 0;
  for (uint64_t k = copy.startBytes; k-- > 0;)
    bits = bits << 8 | at<uint8_t>(copy.start + k);
  return int64_t(bits << copy.bitsAboveSign) >> copy.bitsAboveSign;
}

KERNEL dagplan_copy_rows(CopyRows copy) {
  uint64_t index = threadNumber(), to = copy.to;
  if (copy.start) {
    uint64_t start = loadStart(copy);
    if (start > copy.maxStart) {
      if (index == 0) {
        at<Fault>(copy.fault).value = start;
        at<Fault>(copy.fault).happened = 1;
      }
      return;
    }
    to += start * copy.rowBytes;
  }
  if (index >= copy.units)
    return;
  uint64_t from = copy.from + index * copy.unitBytes;
  // A plain copy has one block, and so avoids the slow division.
  if (index >= copy.unitsPerBlock) {
    to += index / copy.unitsPerBlock * copy.blockStride;
    index %= copy.unitsPerBlock;
  }
  copyUnit(to + index * copy.unitBytes, from, copy.unitBytes, !copy.from);
}

DEVICE uint64_t offsetOf(uint64_t position, const auto &strides) {
  return position / strides.tile * strides.betweenTiles +
         position % strides.tile * strides.inTile;
}

KERNEL dagplan_convert_layout(ConvertLayout convert) {
  using Axis = ConvertLayout::Axis;
  uint64_t index = threadNumber(), to = convert.to, from = convert.from;
  if (index >= convert.units)
    return;
  bool isPadding = false;
  for (uint64_t k = 0; k < convert.axisCount; ++k) {
    const auto &axis = at<Axis>(convert.axes + k * sizeof(Axis));
    uint64_t position = index % axis.paddedExtent;
    index /= axis.paddedExtent;
    isPadding |= position >= uint64_t(axis.extent);
    to += offsetOf(position, axis.to);
    from += offsetOf(position, axis.from);
  }
  copyUnit(to, from, convert.unitBytes, isPadding);
}

KERNEL dagplan_find_true(FindTrue find) {
  uint64_t index = threadNumber();
  if (index < find.units && at<uint8_t>(find.bools + index))
    at<Fault>(find.fault).happened = 1;
}

KERNEL dagplan_find_carry(FindCarry find) {
  uint64_t index = threadNumber();
  if (index >= find.units)
    return;
  uint64_t address = find.data + index * find.unitBytes;
  uint64_t word =
      find.unitBytes == 8 ? at<uint64_t>(address) : at<uint32_t>(address);
  if (((word & ~find.signs) + find.addend) & find.signs)
    at<Fault>(find.fault).happened = 1;
}
