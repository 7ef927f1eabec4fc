// Gives the elements of an index array NumPy's meaning, in maps and in kernels.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// Turns an element of an index array into a position on an axis. A negative
/// one wraps, and the result is clamped.
inline InstrId wrapIndex(scalar::Simplifier &scalars, InstrId element,
                         int64_t extent) {
  InstrId index = scalars.cast(element, DType::Int64);
  return scalars.clamp(
      scalars.select(scalars.binaryWith(Opcode::Lt, index, 0),
                     scalars.binaryWith(Opcode::Add, index, extent), index),
      extent);
}

} // namespace dagplan::fusion
