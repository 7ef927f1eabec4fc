// Helps to record where each node is computed, for a rank with the mark
// `dag.traced`.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// Whether the map only gathers from an array with the same location. A
/// composed gather takes the name of its source, but does not compute that
/// node.
inline bool onlyReadsItsNode(dag::MapOp map) {
  const Instr &root = exprOf(map).root();
  return (root.op == Opcode::At || root.op == Opcode::Operand) &&
         dag::isSameNode(map->getOperand(root.imm).getLoc(), map.getLoc());
}

} // namespace dagplan::fusion
