// Divides a loop's body into the slow instructions with all that they need, and
// the rest.

#include "LoopFission.h"

using namespace llvm;
using namespace dagplan::dag;

namespace dagplan::codegen {
namespace {

/// Returns, for each instruction, whether it belongs in the first loop.
std::vector<bool> findSlowPart(const NestValues &values,
                               const GuardedArms &arms, InstrId unguarded) {
  const Expr &expr = values.expr;
  std::vector<bool> isFirst(expr.instrs.size());
  std::vector<int> uses(expr.instrs.size());
  for (InstrId id = expr.instrs.size(); id-- > 0;) {
    if (values.isDefined(id))
      continue;
    if (values.isSlow(id) && arms.areTogether(id, unguarded))
      isFirst[id] = true;
    for (InstrId arg : expr[id].args) {
      ++uses[arg];
      if (isFirst[id])
        isFirst[arg] = true;
    }
  }
  // An instruction that is the only use of such a value joins it, because that
  // leaves no more values to pass.
  for (auto [id, instr] : enumerate(expr.instrs)) {
    auto isReady = [&](InstrId arg) {
      return isFirst[arg] || values.isDefined(arg);
    };
    auto endsHere = [&](InstrId arg) {
      return uses[arg] == 1 && !values.isDefined(arg);
    };
    if (instr.op != Opcode::At && arms.areTogether(id, unguarded) &&
        all_of(instr.args, isReady) && any_of(instr.args, endsHere))
      isFirst[id] = true;
  }
  return isFirst;
}

/// Whether `first` needs most of the slow instructions. Otherwise they are
/// spread over the body, and already overlap with its other work.
bool waitsForMost(InstrId first, const NestValues &values) {
  std::vector<bool> isNeeded(values.expr.instrs.size());
  isNeeded[first] = true;
  int64_t needed = 0, all = 0;
  for (InstrId id = isNeeded.size(); id-- > 0;) {
    bool isSlow = values.isSlow(id) && !values.isDefined(id);
    all += isSlow;
    if (!isNeeded[id])
      continue;
    needed += isSlow;
    for (InstrId arg : values.expr[id].args)
      isNeeded[arg] = true;
  }
  return 4 * needed >= 3 * all;
}

} // namespace

SmallVector<InstrId> findValuesToPass(ArrayRef<InstrId> stored,
                                      const NestValues &values,
                                      const GuardedArms &arms) {
  // A shorter rest fits in the processor's window beside the next chain.
  constexpr int64_t minRest = 64;
  if (!waitsForMost(stored[0], values))
    return {};
  const Expr &expr = values.expr;
  std::vector<bool> isFirst = findSlowPart(values, arms, stored[0]);
  std::vector<bool> isNeeded(expr.instrs.size());
  for (InstrId id : stored)
    isNeeded[id] = true;
  SmallVector<InstrId> passed;
  int64_t rest = 0;
  for (InstrId id = expr.instrs.size(); id-- > 0;) {
    const Instr &instr = expr[id];
    if (!isNeeded[id] || values.isDefined(id))
      continue;
    // Masks, offsets and plain loads are cheaper to repeat than to pass.
    bool isWork = values.isVarying(id) && isInexact(instr.type) &&
                  (instr.op != Opcode::At || values.isGather(instr));
    if (isFirst[id] && isWork) {
      // Two vectors already make two chains.
      if (isComplex(instr.type) || values.vectorsPer(id) > 1)
        return {};
      passed.push_back(id);
      continue;
    }
    rest += isWork;
    for (InstrId arg : instr.args)
      isNeeded[arg] = true;
  }
  if (rest < std::max(minRest, 2 * std::ssize(passed)))
    return {};
  return to_vector(reverse(passed));
}

} // namespace dagplan::codegen
