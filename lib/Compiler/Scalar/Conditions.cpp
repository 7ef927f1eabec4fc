// Evaluates a condition in three-valued logic, for ever narrower ranges of the
// integers that it compares with constants.

#include "dagplan/Compiler/Scalar/Conditions.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace dagplan::scalar {
namespace {

/// The ranges that one case assumes.
using Assumptions = llvm::SmallDenseMap<InstrId, Range>;

/// A place at which to cut the range of an integer in two.
struct Cut {
  InstrId value;
  int64_t firstAbove;
};

/// What is known of a Bool. One that is undecided may name a cut that helps.
struct Verdict {
  std::optional<bool> truth;
  std::optional<Cut> cut;
};

bool isConnective(const Instr &instr) {
  return instr.type == DType::Bool &&
         llvm::is_contained(
             {Opcode::And, Opcode::Or, Opcode::Not, Opcode::Select}, instr.op);
}

/// Judges a comparison of `x + shift` with a constant.
Verdict judgeComparison(const Simplifier &scalars, const Instr &comparison,
                        const Assumptions &assumed) {
  bool isMirrored = scalars.constantInteger(comparison.args[0]).has_value();
  std::optional<int64_t> bound =
      scalars.constantInteger(comparison.args[isMirrored ? 0 : 1]);
  InstrId value = comparison.args[isMirrored ? 1 : 0];
  if (!bound || scalars[value].type != DType::Int64)
    return {};
  __int128 shift = 0;
  if (const Instr &sum = scalars[value]; sum.op == Opcode::Add)
    if (std::optional<int64_t> term = scalars.constantInteger(sum.args[1])) {
      shift = *term;
      value = sum.args[0];
    }
  Range range = assumed.lookup_or(value, scalars.rangeOf(value));
  if (range.lo + shift < INT64_MIN || range.hi + shift > INT64_MAX)
    return {};

  // The comparison holds for x in [lo, hi], or for Ne outside of that.
  __int128 lo = *bound - shift;
  __int128 hi = lo;
  if (comparison.op == Opcode::Lt || comparison.op == Opcode::Le) {
    int gap = comparison.op == Opcode::Lt ? 1 : 0;
    lo = isMirrored ? lo + gap : INT64_MIN;
    hi = isMirrored ? INT64_MAX : hi - gap;
  }
  if (range.hi < lo || range.lo > hi)
    return {comparison.op == Opcode::Ne};
  if (range.lo >= lo && range.hi <= hi)
    return {comparison.op != Opcode::Ne};
  return {{}, Cut{value, static_cast<int64_t>(range.lo < lo ? lo : hi + 1)}};
}

Verdict judgeConnective(Opcode op, llvm::ArrayRef<Verdict> args) {
  std::optional<bool> first = args.front().truth;
  std::optional<bool> last = args.back().truth;
  if (op == Opcode::Not) {
    if (first)
      return {!*first};
  } else if (op == Opcode::Select) {
    if (first)
      return args[*first ? 1 : 2];
    if (last && last == args[1].truth)
      return {last};
  } else if (bool decisive = op == Opcode::Or;
             first == decisive || last == decisive) {
    return {decisive};
  } else if (first && last) {
    return {!decisive};
  }
  for (const Verdict &arg : args)
    if (arg.cut)
      return arg;
  return {};
}

/// Returns `root` and the Bools that it combines, each after its arguments.
llvm::SmallVector<InstrId> termsOf(const Simplifier &scalars, InstrId root) {
  llvm::SmallVector<InstrId> terms{root};
  llvm::SmallDenseSet<InstrId, 32> seen{root};
  for (size_t k = 0; k < terms.size(); ++k)
    if (const Instr &instr = scalars[terms[k]]; isConnective(instr))
      for (InstrId arg : instr.args)
        if (seen.insert(arg).second)
          terms.push_back(arg);
  llvm::sort(terms);
  return terms;
}

/// A reduction stays undecided, because its variable has no one value.
Verdict judge(const Simplifier &scalars, llvm::ArrayRef<InstrId> terms,
              const Assumptions &assumed) {
  llvm::SmallDenseMap<InstrId, Verdict, 32> verdicts;
  for (InstrId id : terms) {
    const Instr &instr = scalars[id];
    Verdict verdict;
    if (instr.op == Opcode::Const) {
      verdict.truth = instr.imm != 0;
    } else if (isComparison(instr.op)) {
      verdict = judgeComparison(scalars, instr, assumed);
    } else if (isConnective(instr)) {
      llvm::SmallVector<Verdict, 3> args;
      for (InstrId arg : instr.args)
        args.push_back(verdicts.at(arg));
      verdict = judgeConnective(instr.op, args);
    }
    verdicts[id] = verdict;
  }
  return verdicts.at(terms.back());
}

} // namespace

bool isNeverTrue(const Simplifier &scalars, InstrId condition) {
  assert(scalars[condition].type == DType::Bool);
  constexpr int maxCases = 256;
  llvm::SmallVector<InstrId> terms = termsOf(scalars, condition);
  std::vector<Assumptions> open(1);
  for (int cases = 0; cases < maxCases && !open.empty(); ++cases) {
    auto [truth, cut] = judge(scalars, terms, open.back());
    if (truth == false) {
      open.pop_back();
      continue;
    }
    if (!cut)
      return false;
    Assumptions above = open.back();
    Range range = above.lookup_or(cut->value, scalars.rangeOf(cut->value));
    open.back()[cut->value] = {range.lo, cut->firstAbove - 1};
    above[cut->value] = {cut->firstAbove, range.hi};
    open.push_back(std::move(above));
  }
  return open.empty();
}

} // namespace dagplan::scalar
