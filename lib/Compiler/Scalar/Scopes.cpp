// Derives loop bodies and trip counts from the loop variables that each
// instruction depends on.

#include "dagplan/Compiler/Scalar/Scopes.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <bit>

using namespace dagplan::dag;

namespace dagplan::scalar {
namespace {

/// Estimates the trips of a loop. A block of a longer loop ends a constant
/// after its start, and any other loop with computed bounds is taken to be
/// short.
int64_t likelyExtent(const Expr &expr, InstrId var) {
  constexpr int64_t assumedExtent = 16;
  if (std::optional<int64_t> extent = constantExtent(expr, var))
    return *extent;
  InstrId lo = expr[var].args[0];
  const Instr &hi = expr[expr[var].args[1]];
  if (hi.op != Opcode::Add || expr[hi.args[1]].op != Opcode::Const)
    return assumedExtent;
  const Instr &start = expr[hi.args[0]];
  return hi.args[0] == lo || (start.op == Opcode::Min && start.args[0] == lo)
             ? std::max<int64_t>(expr[hi.args[1]].imm, 0)
             : assumedExtent;
}

} // namespace

std::optional<int64_t> constantExtent(const Expr &expr, InstrId var) {
  assert(expr[var].op == Opcode::Var);
  const Instr &lo = expr[expr[var].args[0]];
  const Instr &hi = expr[expr[var].args[1]];
  if (lo.op != Opcode::Const || hi.op != Opcode::Const)
    return std::nullopt;
  return llvm::checkedSub(std::max(hi.imm, lo.imm), lo.imm);
}

bool hasReduction(const Expr &expr) {
  return llvm::any_of(expr.instrs, [](const Instr &instr) {
    return instr.op == Opcode::Reduce;
  });
}

Scopes::Scopes(const Expr &expr) : expr(expr), trips(expr.instrs.size(), 1) {
  for (const Instr &instr : expr.instrs)
    loops.push_back(freeLoops(instr, expr.instrs, loops));

  // Visit users first, so that a body inherits the trips of its Reduce. A value
  // of an outer loop that an inner loop uses gets the inner loop's trips.
  for (InstrId id = expr.instrs.size(); id-- > 0;) {
    const Instr &instr = expr[id];
    double inner = trips[id];
    if (instr.op == Opcode::Reduce)
      inner *= static_cast<double>(likelyExtent(expr, instr.args[0]));
    for (InstrId arg : instr.args)
      if (levelOf(arg) >= 0)
        trips[arg] = std::max(trips[arg], inner);
  }
}

int64_t Scopes::levelOf(InstrId id) const {
  return std::bit_width((loops[id] & ~laneBit) >> maxAxes) - int64_t{1};
}

Scopes::Body Scopes::bodyOf(InstrId var, llvm::ArrayRef<InstrId> roots) const {
  assert(expr[var].op == Opcode::Var);
  int64_t level = expr[var].imm;
  Body body;
  llvm::SmallDenseSet<InstrId, 32> seen{var};
  llvm::SmallVector<InstrId> stack(roots);
  llvm::append_range(stack, expr[var].args);
  while (!stack.empty()) {
    InstrId id = stack.pop_back_val();
    if (!seen.insert(id).second)
      continue;
    if (levelOf(id) < level) {
      body.outside.push_back(id);
      continue;
    }
    if (levelOf(id) == level)
      body.inside.push_back(id);
    llvm::append_range(stack, expr[id].args);
  }
  llvm::sort(body.inside);
  llvm::sort(body.outside);
  return body;
}

double Scopes::cost() const {
  double total = 0;
  for (auto [id, instr] : llvm::enumerate(expr.instrs)) {
    total += trips[id] * static_cast<double>(costOf(instr));
    if (instr.op == Opcode::Reduce)
      total += trips[instr.args[0]];
  }
  return total;
}

} // namespace dagplan::scalar
