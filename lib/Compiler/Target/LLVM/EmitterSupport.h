// Holds the steps that the CPU's and the GPU's emitters of an expression share.

#pragma once

#include "dagplan/Compiler/Scalar/Library.h"

#include "llvm/IR/IRBuilder.h"

namespace dagplan::codegen {

/// Emits `root`, after those of its dependencies that are not yet defined. It
/// uses a stack of its own, since an expression can be very deep. `emit` may
/// call this again, for the body of a loop.
inline void emitInPostOrder(
    dag::InstrId root, llvm::function_ref<bool(dag::InstrId)> isDefined,
    llvm::function_ref<llvm::SmallVector<dag::InstrId>(dag::InstrId)>
        dependenciesOf,
    llvm::function_ref<void(dag::InstrId)> emit) {
  llvm::SmallVector<dag::InstrId> stack{root};
  while (!stack.empty()) {
    dag::InstrId id = stack.back();
    if (isDefined(id)) {
      stack.pop_back();
      continue;
    }
    llvm::SmallVector<dag::InstrId> inputs = dependenciesOf(id);
    llvm::copy_if(llvm::reverse(inputs), std::back_inserter(stack),
                  [&](dag::InstrId input) { return !isDefined(input); });
    if (stack.back() == id)
      emit(id);
  }
}

/// Keeps basic blocks short, because the time of instruction selection grows
/// faster than the length of a block.
class BlockSplitter {
public:
  explicit BlockSplitter(llvm::IRBuilder<> &builder) : builder(builder) {}

  /// Counts an instruction that has been emitted, and may begin a new block.
  void after(const dag::Instr &instr) {
    constexpr int64_t blockInstrs = 128;
    // A split after a sum is preferred, because it cannot separate a
    // multiplication from the addition that it would fuse with.
    bool isSum = instr.op == dag::Opcode::Add || instr.op == dag::Opcode::Sub;
    // A library function is inlined as about this many instructions.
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

/// The offset of an At, split into a variable and a constant term. A machine
/// instruction can hold the constant, so accesses that differ only in it share
/// one address.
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

/// Returns how many divisions use each divisor.
inline llvm::DenseMap<dag::InstrId, int> countDivisions(const dag::Expr &expr) {
  llvm::DenseMap<dag::InstrId, int> counts;
  for (const dag::Instr &instr : expr.instrs)
    if (instr.op == dag::Opcode::Div)
      ++counts[instr.args[1]];
  return counts;
}

} // namespace dagplan::codegen
