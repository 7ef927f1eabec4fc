// Walks a nest's body from its results, and hands each instruction to the arm
// that all its users belong to.

#include "GuardedArms.h"

using namespace dagplan::dag;

namespace dagplan::codegen {

GuardedArms::GuardedArms(const Expr &expr, const scalar::Scopes &scopes)
    : owners(expr.instrs.size()) {
  if (!scalar::hasReduction(expr))
    return;
  std::vector<bool> isUsed(expr.instrs.size());
  for (InstrId result : expr.results)
    isUsed[result] = true;
  for (InstrId id = expr.instrs.size(); id-- > 0;) {
    const Instr &instr = expr[id];
    for (auto [position, arg] : llvm::enumerate(instr.args)) {
      std::optional<InstrId> owner = owners[id];
      if (!owner && instr.op == Opcode::Select && position == 1 &&
          scopes.levelOf(id) < 0)
        owner = id;
      owners[arg] = !isUsed[arg] || owners[arg] == owner ? owner : std::nullopt;
      isUsed[arg] = true;
    }
    if (std::optional<InstrId> owner = owners[id];
        owner && instr.op == Opcode::Reduce)
      inputs[*owner] = {expr[*owner].args[0], expr[*owner].args[2]};
  }
  for (auto [instr, owner] : llvm::zip_equal(expr.instrs, owners))
    if (owner && isGuarded(*owner))
      for (InstrId arg : instr.args)
        if (owners[arg] != owner && scopes.levelOf(arg) < 0)
          inputs[*owner].push_back(arg);
}

} // namespace dagplan::codegen
