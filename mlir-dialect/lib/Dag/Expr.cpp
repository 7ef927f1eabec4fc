// Hashes instructions, shares equal ones, and puts expressions in a canonical
// order.

#include "dagplan/Dialect/Dag/Expr.h"

#include "dagplan/Rules/Promotion.h"

#include <bit>

namespace dagplan::dag {

llvm::hash_code hash_value(const Instr &instr) {
  // Every pass hashes many instructions, and this is several times faster than
  // hash_combine.
  uint64_t hash = 0;
  auto mix = [&](uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  };
  mix(static_cast<uint64_t>(instr.op) << 8 | static_cast<uint64_t>(instr.type));
  mix(instr.imm);
  mix(instr.imag);
  for (InstrId arg : instr.args)
    mix(arg);
  return hash;
}

llvm::hash_code hash_value(const Expr &expr) {
  return llvm::hash_combine(llvm::hash_combine_range(expr.instrs),
                            llvm::hash_combine_range(expr.results));
}

LoopSet freeLoops(const Instr &instr, llvm::ArrayRef<Instr> earlier,
                  llvm::ArrayRef<LoopSet> earlierLoops) {
  if (instr.op == Opcode::Index)
    return axisBit(instr.imm);
  LoopSet loops = 0;
  for (InstrId arg : instr.args)
    loops |= earlierLoops[arg];
  if (instr.op == Opcode::Var)
    loops |= levelBit(instr.imm);
  if (instr.op == Opcode::Reduce)
    loops &= ~levelBit(earlier[instr.args[0]].imm);
  return loops;
}

InstrId ExprBuilder::add(Instr instr) {
  assert(llvm::all_of(instr.args, [&](InstrId arg) { return arg < size(); }));
  // The shift keeps clear of DenseMap's reserved keys.
  for (uint64_t key = hash_value(instr) >> 1;; ++key) {
    auto [entry, isNew] = ids.try_emplace(key, instrs.size());
    if (isNew) {
      loops.push_back(freeLoops(instr, instrs, loops));
      instrs.push_back(std::move(instr));
      return entry->second;
    }
    if (instrs[entry->second] == instr)
      return entry->second;
  }
}

InstrId ExprBuilder::add(Opcode op, DType type, llvm::ArrayRef<InstrId> args,
                         int64_t imm) {
  return add(Instr{op, type, llvm::SmallVector<InstrId, 3>(args), imm});
}

InstrId ExprBuilder::integer(int64_t value, DType type) {
  if (isInexact(type))
    return inexact(type, static_cast<double>(value));
  return add(Opcode::Const, type, {}, rules::wrapInteger(value, type));
}

InstrId ExprBuilder::inexact(DType type, double real, double imag) {
  assert(isInexact(type));
  if (realType(type) == DType::Float32) {
    real = static_cast<float>(real);
    imag = static_cast<float>(imag);
  }
  return add(Instr{Opcode::Const,
                   type,
                   {},
                   std::bit_cast<int64_t>(real),
                   isComplex(type) ? std::bit_cast<int64_t>(imag) : 0});
}

Expr ExprBuilder::finish(llvm::ArrayRef<InstrId> results) const {
  Expr expr;
  expr.instrs.reserve(std::min<size_t>(instrs.size(), 16));
  llvm::SmallDenseMap<InstrId, InstrId, 32> renamed;
  llvm::SmallVector<std::pair<InstrId, unsigned>> stack;
  for (InstrId result : results) {
    if (!renamed.contains(result))
      stack.emplace_back(result, 0);
    while (!stack.empty()) {
      auto &[id, nextArg] = stack.back();
      if (nextArg < instrs[id].args.size()) {
        InstrId arg = instrs[id].args[nextArg++];
        if (!renamed.contains(arg))
          stack.emplace_back(arg, 0);
        continue;
      }
      Instr instr = instrs[id];
      for (InstrId &arg : instr.args)
        arg = renamed.at(arg);
      renamed[id] = expr.instrs.size();
      expr.instrs.push_back(std::move(instr));
      stack.pop_back();
    }
    expr.results.push_back(renamed.at(result));
  }
  return expr;
}

} // namespace dagplan::dag
