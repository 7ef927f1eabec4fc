#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// A composed gather goes by the name of its source, which it does not compute.
inline bool onlyReadsItsNode(dag::MapOp map) {
  const Instr &root = exprOf(map).root();
  return (root.op == Opcode::At || root.op == Opcode::Operand) &&
         map->getOperand(root.imm).getLoc() == map.getLoc();
}

} // namespace dagplan::fusion
