#pragma once

#include "dagplan/Compiler/Scalar/Library.h"

#include "llvm/IR/IRBuilder.h"

/// What the emitters for the CPU and for GPUs do alike with an expression.
namespace dagplan::codegen {

/// Emits `root` after whatever it still lacks, without recursion. `emit` may
/// call this again, for the inside of a loop.
inline void emitAfterNeeds(
    dag::InstrId root, llvm::function_ref<bool(dag::InstrId)> isDefined,
    llvm::function_ref<llvm::SmallVector<dag::InstrId>(dag::InstrId)> needsOf,
    llvm::function_ref<void(dag::InstrId)> emit) {
  llvm::SmallVector<dag::InstrId> stack{root};
  while (!stack.empty()) {
    dag::InstrId id = stack.back();
    if (isDefined(id)) {
      stack.pop_back();
      continue;
    }
    llvm::SmallVector<dag::InstrId> needs = needsOf(id);
    llvm::copy_if(llvm::reverse(needs), std::back_inserter(stack),
                  [&](dag::InstrId need) { return !isDefined(need); });
    if (stack.back() == id)
      emit(id);
  }
}

/// Keeps basic blocks short, because the time to select instructions grows
/// faster than a block does.
class BlockCutter {
public:
  explicit BlockCutter(llvm::IRBuilder<> &builder) : builder(builder) {}

  /// Counts an instruction that has been emitted, and may begin a new block.
  void after(const dag::Instr &instr) {
    constexpr int64_t blockInstrs = 128;
    // After a sum, a cut separates nothing that could fuse.
    bool isSum = instr.op == dag::Opcode::Add || instr.op == dag::Opcode::Sub;
    constexpr int64_t routineInstrs = 32;
    count += rules::isLibraryFunction(instr.op) ? routineInstrs : 1;
    if (count < (isSum ? blockInstrs : 2 * blockInstrs))
      return;
    count = 0;
    auto *next = llvm::BasicBlock::Create(
        builder.getContext(), "", builder.GetInsertBlock()->getParent());
    builder.CreateBr(next);
    builder.SetInsertPoint(next);
  }

private:
  llvm::IRBuilder<> &builder;
  int64_t count = 0;
};

/// The offset of an At, with a constant term apart. An instruction can hold
/// that term, and accesses that differ only in it share an address.
struct SplitOffset {
  SplitOffset(const dag::Expr &expr, const dag::Instr &access)
      : base(access.args[0]) {
    const dag::Instr &sum = expr[base];
    if (sum.op == dag::Opcode::Add &&
        expr[sum.args[1]].op == dag::Opcode::Const) {
      base = sum.args[0];
      displacement = expr[sum.args[1]].imm;
    }
  }

  dag::InstrId base;
  int64_t displacement = 0;
};

/// For each divisor, how many divisions use it.
inline llvm::DenseMap<dag::InstrId, int> countDivisions(const dag::Expr &expr) {
  llvm::DenseMap<dag::InstrId, int> counts;
  for (const dag::Instr &instr : expr.instrs)
    if (instr.op == dag::Opcode::Div)
      ++counts[instr.args[1]];
  return counts;
}

} // namespace dagplan::codegen
