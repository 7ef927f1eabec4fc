// Matches a nest of sums over a product that has a constant factor.

#include "Products.h"

using namespace mlir;

namespace dagplan::fusion {

std::optional<ConstantProduct> matchConstantProduct(dag::MapOp map) {
  const Expr &expr = exprOf(map);
  InstrId body = expr.results.front();
  SmallVector<InstrId, 2> vars;
  for (;
       expr[body].op == Opcode::Reduce && Opcode(expr[body].imm) == Opcode::Add;
       body = expr[body].args[1])
    vars.push_back(expr[body].args[0]);
  auto isReduce = [](const Instr &instr) { return instr.op == Opcode::Reduce; };
  if (vars.empty() || expr[body].op != Opcode::Mul ||
      !isFloat(expr[body].type) ||
      llvm::count_if(expr.instrs, isReduce) != std::ssize(vars))
    return std::nullopt;
  ArrayRef<InstrId> factors = expr[body].args;
  for (const Read &read : Reads(map).all)
    if (llvm::is_contained(factors, read.id) && factors[0] != factors[1] &&
        expr[read.id].op == Opcode::At &&
        read.array.getDefiningOp<dag::ConstantOp>() &&
        dag::sizeOf(read.array) > 0)
      return ConstantProduct{vars, read, factors[factors[0] == read.id]};
  return std::nullopt;
}

} // namespace dagplan::fusion
