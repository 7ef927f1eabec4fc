// Judges each map from its operands, in one walk.

#include "OuterProducts.h"

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

using namespace mlir;

namespace dagplan::fusion {

bool isFarSmaller(Value operand, Value result) {
  constexpr int64_t minGrowth = 64;
  return dag::sizeOf(operand) <= dag::sizeOf(result) / minGrowth;
}

DenseSet<Value> findOuterProducts(Block &block) {
  DenseSet<Value> products;
  for (auto map : block.getOps<dag::MapOp>()) {
    const Expr &expr = exprOf(map);
    auto isPlain = [&](InstrId index) {
      return expr[index].op == Opcode::Index || expr[index].op == Opcode::Const;
    };
    auto readsMemory = [&](const Instr &instr) {
      if (!scalar::isRead(instr))
        return false;
      Value array = map.getInputs()[instr.imm];
      return !isFarSmaller(array, map) &&
             !(products.contains(array) && llvm::all_of(instr.args, isPlain));
    };
    if (!isMaterialized(map) && !scalar::hasReduction(expr) &&
        llvm::none_of(expr.instrs, readsMemory))
      products.insert(map);
  }
  return products;
}

} // namespace dagplan::fusion
