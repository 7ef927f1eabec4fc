// Finds the arms of a loop nest's Selects that are worth a branch.

#pragma once

#include "dagplan/Compiler/Scalar/Scopes.h"

namespace dagplan::codegen {

/// An arm of a Select consists of the instructions that nothing else needs. If
/// it is *guarded*, a kernel computes it only when some lane chooses it. That
/// pays for a reduction, for a gather as at the boundary of a mesh, for much
/// arithmetic under one test of floats, as in piecewise polynomials, and for
/// the parts of a join if all lanes are in the same one.
class GuardedArms {
public:
  GuardedArms(const dag::Expr &expr, const scalar::Scopes &scopes,
              llvm::function_ref<bool(const dag::Instr &)> isGather);

  struct Guard {
    /// Whether each of the two arms is guarded.
    std::array<bool, 2> sides{};
    /// What the Select needs before its branches: its condition, an arm that is
    /// not guarded, and the values that a guarded arm shares with other code.
    llvm::SmallVector<dag::InstrId> inputs;
  };
  /// Returns null unless `select` has a guarded arm.
  const Guard *guardOf(dag::InstrId select) const {
    auto found = guards.find(select);
    return found == guards.end() ? nullptr : &found->second;
  }
  /// Whether two instructions are in the same guarded arm, or both in none.
  bool areTogether(dag::InstrId a, dag::InstrId b) const {
    return arms[owners[a]].guarded == arms[owners[b]].guarded;
  }

private:
  /// The arms form a tree, whose root is the whole body. A parent has a lower
  /// number than its children.
  struct Arm {
    size_t parent = 0;
    dag::InstrId select = 0;
    int side = 0;
    /// These two include the arms within this one.
    int64_t cost = 0;
    bool hasReduction = false;
    /// The innermost guarded arm that is this one or contains it, or the root.
    size_t guarded = 0;
  };
  size_t commonArm(size_t a, size_t b) const;
  void findOwners(const dag::Expr &expr, const scalar::Scopes &scopes);

  std::vector<Arm> arms{1};
  /// The innermost arm that holds each instruction.
  std::vector<size_t> owners;
  llvm::DenseMap<dag::InstrId, Guard> guards;
};

} // namespace dagplan::codegen
