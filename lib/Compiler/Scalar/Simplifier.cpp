// Makes instructions and the arithmetic of indices, and copies expressions with
// substitutions.

#include "dagplan/Compiler/Scalar/Simplifier.h"

#include "llvm/ADT/SmallVectorExtras.h"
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
  // This is the index that is next to be added, and its stride. A quotient and
  // its remainder are joined again, since a reshape has split them.
  InstrId pending = position;
  int64_t stride = 0;
  for (auto [axis, index] : llvm::enumerate(indices)) {
    int64_t extent = shape[axis];
    if (extent == 1 && constantInteger(index) == 0)
      continue;
    auto [whole, modulus] = splitConstant(index, Opcode::Mod, 0);
    if (modulus == extent && extent > 0 &&
        binaryWith(Opcode::FloorDiv, whole, extent) == pending) {
      pending = whole;
    } else {
      position = scaleAdd(pending, stride, position);
      pending = index;
    }
    stride = llvm::product_of(shape.drop_front(axis + 1));
  }
  return scaleAdd(pending, stride, position);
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

double Simplifier::maxTrips(InstrId var) const {
  assert(builder[var].op == Opcode::Var);
  double trips = double(ranges[var].hi) - double(ranges[var].lo) + 1;
  // A block of a longer loop starts anywhere, and ends soon after its start.
  InstrId lo = builder[var].args[0];
  auto [start, before] = splitConstant(lo, Opcode::Add, 0);
  auto [end, after] = splitConstant(builder[var].args[1], Opcode::Add, 0);
  if (end == start)
    return std::clamp(double(after) - double(before), 1.0, trips);
  if (builder[end].op == Opcode::Min && builder[end].args[0] == lo)
    return std::clamp(double(after), 1.0, trips);
  return trips;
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

llvm::SmallVector<InstrId> Simplifier::importResults(
    const Expr &expr,
    llvm::function_ref<std::optional<InstrId>(InstrId, const Instr &)>
        translate) {
  llvm::SmallDenseMap<InstrId, InstrId, 64> ids;
  llvm::SmallVector<InstrId> stack(llvm::reverse(expr.results));
  while (!stack.empty()) {
    InstrId id = stack.back();
    if (ids.contains(id)) {
      stack.pop_back();
      continue;
    }
    llvm::ArrayRef<InstrId> needs = expr[id].args;
    bool isChosen = false;
    if (expr[id].op == Opcode::Select && ids.contains(needs[0]))
      if (std::optional<int64_t> truth = constantInteger(ids.at(needs[0]))) {
        needs = needs.slice(*truth ? 1 : 2, 1);
        isChosen = true;
      }
    if (const InstrId *missing = llvm::find_if_not(
            needs, [&](InstrId arg) { return ids.contains(arg); });
        missing != needs.end()) {
      stack.push_back(*missing);
    } else if (isChosen) {
      InstrId arm = ids.at(needs[0]);
      ids[id] = arm;
    } else {
      Instr instr = expr[id];
      for (InstrId &arg : instr.args)
        arg = ids.at(arg);
      std::optional<InstrId> replacement = translate(id, instr);
      ids[id] = replacement ? *replacement : make(std::move(instr));
    }
  }
  return llvm::map_to_vector(expr.results,
                             [&](InstrId id) { return ids.at(id); });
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
