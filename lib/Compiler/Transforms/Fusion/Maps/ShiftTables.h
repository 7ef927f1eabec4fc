// Recognizes the constant tables that only shift an index, as those of
// `u[(arange(n) + 1) % n]` and of a padding do. With arithmetic in place of
// such a table, a gather becomes a stencil's read.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/Constants.h"

namespace dagplan::fusion {

/// Entry i is i + `shift`, brought into [0, `extent`).
struct ShiftTable {
  int64_t shift, extent;
  /// Whether that is done by a remainder, or else by a clamp.
  bool wraps;

  /// Returns the entry at a position in C order, as an Int64.
  InstrId entryAt(MapBuilder &scalars, InstrId position) const;
};

/// Returns nothing for a short table, and for one that neither wraps nor
/// clamps, since the tables of a mesh must stay tables to be composed.
std::optional<ShiftTable> matchShiftTable(const scalar::ConstantArray &table);

} // namespace dagplan::fusion
