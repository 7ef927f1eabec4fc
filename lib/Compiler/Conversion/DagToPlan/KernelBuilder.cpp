// Turns the buffers and literals that a kernel uses into numbered arguments.

#include "KernelBuilder.h"

#include "dagplan/Compiler/Scalar/LongSums.h"

#include <bit>

using namespace mlir;

namespace dagplan::conversion {

std::optional<InstrId> KernelBuilder::literal(const Instr &instr) {
  if (instr.op != Opcode::Const || !isFloat(instr.type) || instr.imm == 0)
    return std::nullopt;
  int64_t bits = instr.type == DType::Float64
                     ? instr.imm
                     : std::bit_cast<uint32_t>(static_cast<float>(
                           std::bit_cast<double>(instr.imm)));
  return parameter(bits, instr.type);
}

std::optional<InstrId> KernelBuilder::parameter(int64_t bits, DType dtype) {
  std::pair key{bits, int(dtype)};
  if (!literals.contains(key)) {
    if (parameters.size() == maxParameters)
      return std::nullopt;
    parameters.push_back(bits);
    literals[key] = std::ssize(parameters);
  }
  return expr.make(Opcode::Operand, dtype, {}, firstScalar + literals.at(key));
}

InstrId KernelBuilder::read(Value buffer, InstrId offset,
                            std::optional<int64_t> follows) {
  auto *entry = reads.try_emplace(buffer, -1).first;
  entry->second = follows.value_or(entry->second);
  return expr.make(Opcode::At, dag::dtypeOf(buffer), {offset},
                   entry - reads.begin());
}

InstrId KernelBuilder::written(Value buffer, InstrId offset, int64_t follows) {
  auto *entry = writes.try_emplace(buffer, follows).first;
  return expr.make(Opcode::At, dag::dtypeOf(buffer), {offset},
                   firstWrite + (entry - writes.begin()));
}

InstrId KernelBuilder::boundedScalar(int64_t number, int64_t max) {
  expr.setOperandRange(firstScalar + number, {0, max});
  return expr.make(Opcode::Operand, DType::Int64, {}, firstScalar + number);
}

Expr KernelBuilder::takeBody() {
  Expr body = scalar::finishWithLongSumsInBlocks(expr, results);
  expr = {};
  results.clear();
  return body;
}

dag::ExprAttr KernelBuilder::renumber(MLIRContext *context, Expr body) const {
  assert(results.empty() && "the numbers are final only after the last nest");
  for (Instr &instr : body.instrs)
    if (instr.op == Opcode::Operand)
      instr.imm -= firstScalar;
    else if (instr.op == Opcode::At && instr.imm >= firstLocal)
      instr.imm += int64_t(reads.size() + writes.size()) - firstLocal;
    else if (instr.op == Opcode::At && instr.imm >= firstWrite)
      instr.imm += int64_t(reads.size()) - firstWrite;
  return dag::ExprAttr::get(context, body);
}

const fusion::Read &readAt(const fusion::Reads &reads, InstrId id) {
  const auto *read =
      std::ranges::lower_bound(reads.all, id, {}, &fusion::Read::id);
  assert(read != reads.all.end() && read->id == id);
  return *read;
}

std::vector<bool> dependsOnArrays(const Expr &expr) {
  std::vector<bool> depends;
  for (const Instr &instr : expr.instrs)
    depends.push_back(
        scalar::isRead(instr) ||
        llvm::any_of(instr.args, [&](InstrId arg) { return depends[arg]; }));
  return depends;
}

} // namespace dagplan::conversion
