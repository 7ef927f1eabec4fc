// Finds the Selects of a loop nest whose first arm is worth a branch.

#pragma once

#include "dagplan/Compiler/Scalar/Scopes.h"

namespace dagplan::codegen {

/// The first arm of a Select is *guarded* if it holds a reduction that nothing
/// else needs. A kernel then computes that arm only if some lane chooses it.
class GuardedArms {
public:
  GuardedArms(const dag::Expr &expr, const scalar::Scopes &scopes);

  bool isGuarded(dag::InstrId select) const { return inputs.contains(select); }
  /// Returns what a guarded Select needs before its branch: its condition, its
  /// second arm, and the values that the first arm shares with other code.
  llvm::ArrayRef<dag::InstrId> inputsOf(dag::InstrId select) const {
    return inputs.at(select);
  }
  /// Whether two reductions are in the same guarded arm, or both in none.
  bool areTogether(dag::InstrId a, dag::InstrId b) const {
    return owners[a] == owners[b];
  }

private:
  /// For each instruction, the outermost Select whose first arm alone needs it.
  std::vector<std::optional<dag::InstrId>> owners;
  llvm::DenseMap<dag::InstrId, llvm::SmallVector<dag::InstrId>> inputs;
};

} // namespace dagplan::codegen
