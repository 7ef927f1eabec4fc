// The parameters of the runtime's own GPU kernels. Both the host and the
// kernels include this file, so run scripts/gpu-kernels after changing it.

#pragma once

// The kernels are compiled without a C++ library, so <cstdint> is unavailable.
#include <stdint.h>

namespace dagplan::runtime::gpu {

/// A kernel reports a failure by writing this record in pinned host memory.
struct Fault {
  uint64_t happened;
  /// For an update, this is the start that was out of range.
  int64_t value;
};

// Each of the next four kernels has one thread for each of its `units`, in a
// grid of one axis. A unit has 1, 2, 4, 8 or 16 bytes.

/// Copies a dense source to blocks that lie `blockStride` bytes apart. For an
/// update, `start` is the address of the number of rows to skip in each block,
/// as UpdateGeometry describes it. For a plain copy, `start` is 0. If `from` is
/// 0, it writes zeros.
struct CopyRows {
  static constexpr const char *kernel = "dagplan_copy_rows";
  uint64_t units, unitBytes, to, from, unitsPerBlock, blockStride;
  uint64_t start, startBytes, bitsAboveSign, maxStart, rowBytes, fault;
};

/// Copies an array to another layout, and zeroes the target's padding. A unit
/// is one element of the target.
struct ConvertLayout {
  static constexpr const char *kernel = "dagplan_convert_layout";
  /// The fields are those of LayoutConverter::Strides.
  struct Strides {
    uint64_t tile, inTile, betweenTiles;
  };
  struct Axis {
    int64_t paddedExtent, extent;
    Strides to, from;
  };
  /// `axes` is the address of an array of Axis, with the last axis first.
  uint64_t units, unitBytes, to, from, axes, axisCount;
};

/// Reports a Fault if any of the `bools` is true.
struct FindTrue {
  static constexpr const char *kernel = "dagplan_find_true";
  uint64_t units, bools, fault;
};

/// Reports a Fault if a unit of `data`, which is a float or a double, fails the
/// BitTest with these `signs` and this `addend`.
struct FindCarry {
  static constexpr const char *kernel = "dagplan_find_carry";
  uint64_t units, unitBytes, data, signs, addend, fault;
};

/// In each of its `rounds`, a thread of a kernel in Flops.cu runs `repeats`
/// instructions on each of `chains` independent sums.
struct FlopsLoop {
  static constexpr int chains = 8, repeats = 4;
  /// `rounds` is positive, and `zero` is the address of a double that is 0.
  uint64_t rounds, zero;
};

} // namespace dagplan::runtime::gpu
