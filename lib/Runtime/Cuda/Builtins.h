#pragma once

#include "dagplan/Runtime/Core/LayoutConverter.h"

/// The kernels of the actions that are not groups. Each takes its struct by
/// value, and has one thread for each of `units` in a grid of one axis. A unit
/// has 1, 2, 4, 8 or 16 bytes.
namespace dagplan::runtime::gpu {

/// Where a kernel leaves word of a failure, in pinned memory.
struct Fault {
  uint64_t happened;
  /// For an update: its start.
  int64_t value;
};

/// Copies a dense source to blocks that lie `blockStride` bytes apart. If
/// `start` is not 0, the integer there counts rows to skip in each block.
struct CopyRows {
  static constexpr const char *name = "dagplan_copy_rows";
  uint64_t units, unitBytes, to, from, unitsPerBlock, blockStride;
  uint64_t start, startBytes, bitsAboveSign, maxStart, rowBytes, fault;
};

/// One unit is one element of the target, which is zero in the padding.
struct ConvertLayout {
  static constexpr const char *name = "dagplan_convert_layout";
  struct Axis {
    int64_t paddedExtent, extent;
    LayoutConverter::Strides to, from;
  };
  /// `axes` is the address of a table, which has the fastest first.
  uint64_t units, unitBytes, to, from, axes, axisCount;
};

struct FindTrue {
  static constexpr const char *name = "dagplan_find_true";
  uint64_t units, bools, fault;
};

std::string builtinPtx();

} // namespace dagplan::runtime::gpu
