// Follows a kernel's instructions in order, and finds the most values that are
// alive at once. On DG solvers this comes within a tenth of the count of ptxas,
// if that is near its limit.

#include "RegisterEstimate.h"

using namespace mlir;

namespace dagplan::conversion {
namespace {

using dag::Expr;
using dag::Instr;
using dag::InstrId;
using dag::Opcode;

/// The assembler needs about this many more, for addresses and for the steps
/// within a division or a library function.
constexpr int64_t workingRegisters = 32;

/// Literals and parameters lie in constant memory, and truths in registers of
/// their own. Most Int64 are indices, which are held in 32 bits.
int64_t registersFor(const Instr &instr) {
  if (instr.op == Opcode::Const || instr.op == Opcode::Operand ||
      instr.type == DType::Bool)
    return 0;
  return isInexact(instr.type) ? itemSize(instr.type) / 4 : 1;
}

class Liveness {
public:
  Liveness(ArrayRef<plan::SweepAttr> sweeps, int64_t buffers,
           ArrayRef<int64_t> localOffsets)
      : buffers(buffers) {
    // A private array is in registers unless a loop's counter indexes it.
    for (auto [local, offset] : llvm::enumerate(localOffsets))
      if (offset == plan::DeviceKernelAttr::isPrivate)
        inRegisters.insert(buffers + int64_t(local));
    for (plan::SweepAttr sweep : sweeps) {
      const Expr &body = sweep.getBody().getValue();
      for (const Instr &instr : body.instrs)
        if (instr.op == Opcode::At && body[instr.args[0]].op != Opcode::Const)
          inRegisters.erase(instr.imm);
    }
    for (plan::SweepAttr sweep : sweeps)
      add(sweep);
  }

  int64_t peak() const {
    std::vector<int64_t> changes(now + 2);
    for (const Span &span : spans.values()) {
      changes[span.first] += span.registers;
      changes[span.last + 1] -= span.registers;
    }
    int64_t live = 0, most = 0;
    for (int64_t change : changes)
      most = std::max(most, live += change);
    return most;
  }

private:
  struct Span {
    int64_t first, last, registers;
  };

  /// A variable is named by its array and offset. Any other value is named by
  /// the complement of the time when its sweep began, and by its instruction.
  using Name = std::pair<int64_t, int64_t>;

  bool isVariable(const Instr &instr) const {
    return instr.op == Opcode::At && inRegisters.contains(instr.imm);
  }

  void add(plan::SweepAttr sweep) {
    const Expr &body = sweep.getBody().getValue();
    int64_t begin = ++now;
    std::vector<Name> touched;
    auto touch = [&](InstrId id, bool needsRegisters = true,
                     int64_t shift = 0) {
      const Instr &instr = body[id];
      Name name = isVariable(instr)
                      ? Name(instr.imm, body[instr.args[0]].imm + shift)
                      : Name(~begin, id);
      spans
          .try_emplace(name,
                       Span{now, now, needsRegisters ? registersFor(instr) : 0})
          .first->second.last = now;
      touched.push_back(name);
    };
    SmallVector<std::pair<char, ArrayRef<InstrId>>> effects;
    DenseSet<InstrId> places;
    ArrayRef<InstrId> results = body.results;
    for (char effect : sweep.getEffects()) {
      places.insert(results.front());
      effects.emplace_back(
          effect, results.take_front(plan::SweepAttr::resultsOf(effect)));
      results = results.drop_front(effects.back().second.size());
    }
    auto compute = [&](InstrId id) {
      if (isVariable(body[id]) || spans.contains({~begin, id}))
        return;
      ++now;
      for (InstrId arg : body[id].args)
        touch(arg);
      touch(id, !places.contains(id));
    };

    // The assembler computes what a loop does not change before that loop.
    std::vector<bool> varies;
    for (auto [id, instr] : llvm::enumerate(body.instrs)) {
      varies.push_back(
          sweep.getTrips().empty() || instr.op == Opcode::Index ||
          (instr.op == Opcode::At && instr.imm >= buffers) ||
          llvm::any_of(instr.args, [&](InstrId arg) { return varies[arg]; }));
      if (!varies.back())
        compute(id);
    }
    int64_t loopStart = ++now;
    touched.clear();
    // The instructions are in the order in which the effects need them.
    InstrId next = 0;
    for (auto [effect, own] : effects) {
      for (InstrId last = *llvm::max_element(own); next <= last; ++next)
        compute(next);
      ++now;
      for (InstrId id : own)
        touch(id);
      if (effect == plan::SweepAttr::multiply)
        touch(own[0], /*needsRegisters=*/true, /*shift=*/1);
    }
    // What was there before a loop must last until its end.
    if (!sweep.getTrips().empty())
      for (Name name : touched)
        if (Span &span = spans[name]; span.first < loopStart)
          span.last = now;
  }

  int64_t buffers;
  /// The numbers of the arrays whose elements are variables.
  DenseSet<int64_t> inRegisters;
  DenseMap<Name, Span> spans;
  int64_t now = 0;
};

} // namespace

int64_t estimateRegisters(ArrayRef<plan::SweepAttr> sweeps, int64_t buffers,
                          ArrayRef<int64_t> localOffsets) {
  return Liveness(sweeps, buffers, localOffsets).peak() + workingRegisters;
}

} // namespace dagplan::conversion
