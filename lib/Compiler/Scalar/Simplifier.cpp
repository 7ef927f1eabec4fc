// Makes instructions and the arithmetic of indices, and copies expressions with
// substitutions.

#include "dagplan/Compiler/Scalar/Simplifier.h"

#include "llvm/Support/MathExtras.h"

namespace dagplan::scalar {

Range Range::of(DType type) {
  int64_t bits = 8 * itemSize(type);
  if (type == DType::Bool)
    return {0, 1};
  if (!isInteger(type) || bits == 64)
    return {};
  if (isSigned(type))
    return {llvm::minIntN(bits), llvm::maxIntN(bits)};
  return {0, static_cast<int64_t>(llvm::maxUIntN(bits))};
}

void Simplifier::setAxisRange(int64_t axis, Range range) {
  axisRanges[axis] = range;
}

void Simplifier::setOperandRange(int64_t operand, Range range) {
  operandRanges[operand] = range;
}

InstrId Simplifier::append(Instr instr, Range range) {
  InstrId id = builder.add(std::move(instr));
  if (id == ranges.size())
    ranges.push_back(range);
  return id;
}

InstrId Simplifier::make(Instr instr) {
  if (instr.op == Opcode::Reduce || isElementwise(instr.op))
    if (std::optional<InstrId> simpler = rewrite(instr))
      return *simpler;
  Range range = isInexact(instr.type) ? Range{} : inferRange(instr);
  if (range.lo == range.hi && instr.op != Opcode::Var)
    return integer(range.lo, instr.type);
  return append(std::move(instr), range);
}

InstrId Simplifier::integer(int64_t value, DType type) {
  InstrId id = builder.integer(value, type);
  if (id == ranges.size())
    ranges.push_back(isInexact(type) ? Range{} : inferRange(builder[id]));
  return id;
}

InstrId Simplifier::binary(Opcode op, InstrId a, InstrId b) {
  assert(builder[a].type == builder[b].type);
  return make(op, resultOf(op, builder[a].type), {a, b});
}

InstrId Simplifier::clamp(InstrId value, int64_t extent) {
  return binaryWith(Opcode::Min, binaryWith(Opcode::Max, value, 0), extent - 1);
}

InstrId Simplifier::flatten(llvm::ArrayRef<InstrId> indices,
                            llvm::ArrayRef<int64_t> shape) {
  assert(indices.size() == shape.size());
  InstrId position = integer(0);
  for (auto [axis, index] : llvm::enumerate(indices))
    position =
        scaleAdd(index, llvm::product_of(shape.drop_front(axis + 1)), position);
  return position;
}

llvm::SmallVector<InstrId>
Simplifier::unflatten(InstrId position, llvm::ArrayRef<int64_t> shape) {
  llvm::SmallVector<InstrId> indices;
  for (auto [axis, extent] : llvm::enumerate(shape)) {
    InstrId index = binaryWith(Opcode::FloorDiv, position,
                               llvm::product_of(shape.drop_front(axis + 1)));
    indices.push_back(axis == 0 ? index
                                : binaryWith(Opcode::Mod, index, extent));
  }
  return indices;
}

std::optional<int64_t> Simplifier::constantInteger(InstrId id) const {
  const Instr &instr = builder[id];
  if (instr.op == Opcode::Const && !isInexact(instr.type))
    return instr.imm;
  return std::nullopt;
}

llvm::SmallVector<InstrId, 16> Simplifier::import(
    const Expr &expr,
    llvm::function_ref<std::optional<InstrId>(const Instr &)> translate) {
  llvm::SmallVector<InstrId, 16> ids;
  for (Instr instr : expr.instrs) {
    for (InstrId &arg : instr.args)
      arg = ids[arg];
    std::optional<InstrId> replacement = translate(instr);
    ids.push_back(replacement ? *replacement : make(std::move(instr)));
  }
  return ids;
}

InstrId Simplifier::substitute(InstrId root, InstrId leaf, InstrId value) {
  const Instr &variable = builder[leaf];
  assert(variable.op == Opcode::Var || variable.op == Opcode::Index);
  dag::LoopSet bit = variable.op == Opcode::Var ? dag::levelBit(variable.imm)
                                                : dag::axisBit(variable.imm);
  llvm::SmallDenseMap<InstrId, InstrId, 16> replaced{{leaf, value}};
  auto isPending = [&](InstrId id) {
    return (loopsOf(id) & bit) && !replaced.contains(id);
  };
  llvm::SmallVector<InstrId> stack{root};
  while (!stack.empty()) {
    InstrId id = stack.back();
    if (!isPending(id)) {
      stack.pop_back();
      continue;
    }
    Instr instr = builder[id];
    llvm::copy_if(instr.args, std::back_inserter(stack), isPending);
    if (stack.back() != id)
      continue;
    for (InstrId &arg : instr.args)
      arg = replaced.lookup_or(arg, arg);
    replaced[id] = make(std::move(instr));
  }
  return replaced.lookup_or(root, root);
}

} // namespace dagplan::scalar
