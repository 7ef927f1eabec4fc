// Walks a nest's body from its results, and hands each instruction to the arm
// that all its users belong to.

#include "GuardedArms.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"

using namespace dagplan::dag;

namespace dagplan::codegen {
namespace {

/// A cheaper arm costs less than its branch.
constexpr int64_t minArmCost = 8;
/// Branches on one condition are mispredicted together, so it is their total
/// cost that must outweigh that risk.
constexpr int64_t minCostPerCondition = 96;

/// A choice among fewer arrays is cheaper without a branch.
constexpr int64_t minPartsOfArm = 3;

/// Returns, for each instruction that only chooses among loads by tests that
/// all lanes agree on, how many loads those are. Any other instruction gets 0.
std::vector<int64_t> countParts(const Expr &expr,
                                const scalar::Scopes &scopes) {
  std::vector<int64_t> parts;
  for (const Instr &instr : expr.instrs) {
    llvm::ArrayRef<InstrId> args = instr.args;
    bool isChoice = instr.op == Opcode::Select &&
                    scopes.loopsOf(args[0]) < levelBit(0) &&
                    parts[args[1]] > 0 && parts[args[2]] > 0;
    parts.push_back(
        isChoice ? std::min<int64_t>(parts[args[1]] + parts[args[2]], INT32_MAX)
                 : instr.op == Opcode::At);
  }
  return parts;
}

} // namespace

size_t GuardedArms::commonArm(size_t a, size_t b) const {
  while (a != b) {
    size_t &later = a > b ? a : b;
    later = arms[later].parent;
  }
  return a;
}

void GuardedArms::findOwners(const Expr &expr, const scalar::Scopes &scopes) {
  constexpr size_t unused = SIZE_MAX;
  owners.assign(expr.instrs.size(), unused);
  for (InstrId result : expr.results)
    owners[result] = 0;
  for (InstrId id = expr.instrs.size(); id-- > 0;) {
    const Instr &instr = expr[id];
    size_t owner = owners[id] = owners[id] == unused ? 0 : owners[id];
    if (scopes.loopsOf(id) != 0 && isInexact(instr.type))
      arms[owner].cost += scalar::costOf(instr);
    arms[owner].hasReduction |= instr.op == Opcode::Reduce;
    for (auto [position, arg] : llvm::enumerate(instr.args)) {
      size_t arm = owner;
      if (instr.op == Opcode::Select && position > 0) {
        arm = arms.size();
        arms.push_back({owner, id, int(position) - 1});
      }
      owners[arg] = owners[arg] == unused ? arm : commonArm(owners[arg], arm);
    }
  }
  for (Arm &arm : llvm::reverse(llvm::drop_begin(arms))) {
    arms[arm.parent].cost += arm.cost;
    arms[arm.parent].hasReduction |= arm.hasReduction;
  }
}

GuardedArms::GuardedArms(const Expr &expr, const scalar::Scopes &scopes,
                         llvm::function_ref<bool(const Instr &)> isGather) {
  findOwners(expr, scopes);
  llvm::DenseMap<std::pair<InstrId, int>, int64_t> costs;
  for (const Arm &arm : llvm::drop_begin(arms))
    costs[{expr[arm.select].args[0], arm.side}] += arm.cost;
  std::vector<int64_t> parts = countParts(expr, scopes);

  for (auto [number, arm] : llvm::drop_begin(llvm::enumerate(arms))) {
    llvm::ArrayRef<InstrId> args = expr[arm.select].args;
    const Instr &test = expr[args[0]];
    InstrId value = args[1 + arm.side];
    bool isOutermost = scopes.levelOf(arm.select) < 0;
    bool isLong = isOutermost && isComparison(test.op) &&
                  isFloat(expr[test.args[0]].type) && arm.cost >= minArmCost &&
                  costs.at({args[0], arm.side}) >= minCostPerCondition;
    bool isOfJoin =
        isOutermost && parts[arm.select] > 0 && parts[value] >= minPartsOfArm;
    bool isGuarded = owners[value] == number &&
                     (isLong || isOfJoin ||
                      (arm.side == 0 && (isGather(expr[value]) ||
                                         (isOutermost && arm.hasReduction))));
    arm.guarded = isGuarded ? number : arms[arm.parent].guarded;
    if (isGuarded)
      guards[arm.select].sides[arm.side] = true;
  }

  for (auto &[select, guard] : guards)
    for (auto [position, arg] : llvm::enumerate(expr[select].args))
      if (position == 0 || !guard.sides[position - 1])
        guard.inputs.push_back(arg);
  // An argument is an input of each guarded arm that lies between its owner and
  // its user.
  for (auto [instr, owner] : llvm::zip_equal(expr.instrs, owners))
    for (InstrId arg : instr.args)
      for (size_t arm = arms[owner].guarded; arm > owners[arg];
           arm = arms[arms[arm].parent].guarded)
        if (scopes.levelOf(arg) <= scopes.levelOf(arms[arm].select))
          guards[arms[arm].select].inputs.push_back(arg);
}

} // namespace dagplan::codegen
