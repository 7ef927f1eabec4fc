// A join is a balanced tree of Selects on the index along its axis, so that
// finding the part for a known index takes logarithmic time.

#include "dagplan/Compiler/Transforms/Fusion/Joins.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// `start` is the position of the first part along the axis.
// NOLINTNEXTLINE(misc-no-recursion): each call has half of the parts.
InstrId choosePart(MapBuilder &scalars, ArrayRef<Value> parts, int64_t axis,
                   int64_t start) {
  Indices indices = scalars.indices();
  InstrId &position = indices[axis];
  if (parts.size() == 1) {
    position = scalars.clamp(scalars.binaryWith(Opcode::Sub, position, start),
                             dag::shapeOf(parts[0])[axis]);
    return scalars.read(parts[0], indices);
  }
  ArrayRef<Value> lower = parts.take_front(parts.size() / 2);
  int64_t middle = start;
  for (Value part : lower)
    middle += dag::shapeOf(part)[axis];
  InstrId below = choosePart(scalars, lower, axis, start);
  InstrId above =
      choosePart(scalars, parts.drop_front(lower.size()), axis, middle);
  return scalars.select(scalars.binaryWith(Opcode::Lt, position, middle), below,
                        above);
}

} // namespace

InstrId concatenation(MapBuilder &scalars, ArrayRef<Value> parts,
                      int64_t axis) {
  assert(!parts.empty());
  return choosePart(scalars, parts, axis, 0);
}

std::optional<int64_t> wideJoinAxis(dag::MapOp map) {
  const Expr &expr = exprOf(map);
  if (expr.root().op != Opcode::Select || expr.instrs.size() < maxNarrowJoin)
    return std::nullopt;
  auto axisTestedBy = [&](const Instr &select) -> std::optional<int64_t> {
    const Instr &test = expr[select.args[0]];
    if (test.op != Opcode::Lt || expr[test.args[0]].op != Opcode::Index ||
        expr[test.args[1]].op != Opcode::Const)
      return std::nullopt;
    return expr[test.args[0]].imm;
  };
  std::optional<int64_t> axis = axisTestedBy(expr.root());
  if (!axis ||
      llvm::product_of(dag::shapeOf(map).drop_front(*axis)) > maxJoinWidth)
    return std::nullopt;
  size_t selects = 0;
  std::vector<bool> isChoice(expr.instrs.size());
  isChoice[expr.results.front()] = true;
  for (size_t id = expr.instrs.size(); id-- > 0;) {
    const Instr &instr = expr[id];
    if (instr.op == Opcode::Var)
      return std::nullopt;
    if (!isChoice[id] || scalar::isRead(instr) || instr.op == Opcode::Const)
      continue;
    if (instr.op != Opcode::Select || axisTestedBy(instr) != axis)
      return std::nullopt;
    isChoice[instr.args[1]] = isChoice[instr.args[2]] = true;
    ++selects;
  }
  return selects >= maxNarrowJoin ? axis : std::nullopt;
}

} // namespace dagplan::fusion
