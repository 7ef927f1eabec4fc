#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapDraft.h"

namespace dagplan::fusion {

/// On a rank whose passes record where they compute each node. The plan stays
/// the same.
constexpr llvm::StringLiteral tracedAttrName = "dag.traced";
/// On a map of such a rank: a list of (id, indices, trips), one for each place
/// at which a node was inlined into it.
constexpr llvm::StringLiteral inlinedAttrName = "dag.inlined";

/// A composed gather goes by the name of its source, which it does not compute.
inline bool onlyReadsItsNode(dag::MapOp map) {
  const Instr &root = exprOf(map).root();
  return (root.op == Opcode::At || root.op == Opcode::Operand) &&
         map->getOperand(root.imm).getLoc() == map.getLoc();
}

} // namespace dagplan::fusion
