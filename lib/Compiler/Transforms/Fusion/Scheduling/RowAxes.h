#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// The axis across which a map's vectors should run, or nothing if they should
/// run along its memory. `wanted` is the axis by which all its readers tile it.
std::optional<int64_t> chooseRowAxis(dag::MapOp map, const Reads &reads,
                                     std::optional<int64_t> wanted);

} // namespace dagplan::fusion
