#include "KernelDraft.h"

#include "dagplan/Compiler/Scalar/LongSums.h"
#include "dagplan/Compiler/Scalar/Scopes.h"

#include <bit>

using namespace mlir;

namespace dagplan::conversion {
namespace {

/// Until the reads are counted, writes are numbered from here.
constexpr int64_t firstWrite = int64_t{1} << 40;
/// Until a nest is closed, scalars are numbered apart from buffers.
constexpr int64_t firstScalar = int64_t{1} << 41;

} // namespace

InstrId KernelDraft::loop(InstrId trips, int64_t maxTrips) {
  if (expr.constantInteger(trips) == 1)
    return expr.integer(0);
  results.push_back(trips);
  expr.setAxisRange(current.loops, {0, std::max<int64_t>(maxTrips - 1, 0)});
  return expr.index(current.loops++);
}

InstrId KernelDraft::lane(int64_t lanes) {
  current.lanes = lanes;
  return lanes == 1 ? expr.integer(0)
                    : expr.var(scalar::laneLevel, expr.integer(0),
                               expr.integer(lanes));
}

InstrId KernelDraft::parameter(int64_t number, DType type) {
  expr.setOperandRange(firstScalar + number, {0, rules::maxTensorBytes});
  return expr.make(Opcode::Operand, type, {}, firstScalar + number);
}

InstrId KernelDraft::tile() { return parameter(0, DType::Int64); }

InstrId KernelDraft::size(int64_t value) {
  parameters.push_back(value);
  return parameter(std::ssize(parameters), DType::Int64);
}

std::optional<int64_t> literalBits(const Instr &instr) {
  if (instr.op != Opcode::Const || !isFloat(instr.type) || instr.imm == 0)
    return std::nullopt;
  return instr.type == DType::Float64
             ? instr.imm
             : std::bit_cast<uint32_t>(
                   static_cast<float>(std::bit_cast<double>(instr.imm)));
}

std::optional<InstrId> KernelDraft::literal(const Instr &instr) {
  std::optional<int64_t> bits = literalBits(instr);
  if (!bits)
    return std::nullopt;
  auto [entry, isNew] =
      literals.try_emplace({instr.imm, int(instr.type)}, parameters.size() + 1);
  if (isNew)
    parameters.push_back(*bits);
  return parameter(entry->second, instr.type);
}

InstrId KernelDraft::load(Value buffer, InstrId offset) {
  if (reads.insert(buffer))
    readNumbers[buffer] = std::ssize(reads) - 1;
  return expr.make(Opcode::At, dag::dtypeOf(buffer), {offset},
                   readNumbers[buffer]);
}

void KernelDraft::store(Value buffer, InstrId offset, InstrId value) {
  if (writes.insert(buffer))
    writeNumbers[buffer] = firstWrite + std::ssize(writes) - 1;
  results.push_back(expr.make(Opcode::At, dag::dtypeOf(buffer), {offset},
                              writeNumbers[buffer]));
  results.push_back(value);
}

void KernelDraft::closeNest() {
  current.body = scalar::finishWithLongSumsInBlocks(expr, results);
  closed.push_back(std::exchange(current, {}));
  expr = {};
  results.clear();
}

plan::LaunchOp KernelDraft::createLaunch(OpBuilder &builder, Location location,
                                         Value queue) {
  if (queue) {
    reads.insert(queue);
    parameters.append(2, 0);
  }
  SmallVector<plan::NestAttr, 2> nests;
  for (Nest &nest : closed) {
    for (Instr &instr : nest.body.instrs)
      if (instr.op == Opcode::Operand)
        instr.imm -= firstScalar;
      else if (instr.op == Opcode::At && instr.imm >= firstWrite)
        instr.imm += std::ssize(reads) - firstWrite;
    nests.push_back(
        plan::NestAttr::get(context, nest.loops, nest.lanes,
                            dag::ExprAttr::get(context, nest.body)));
  }
  std::string spaces;
  for (Value buffer : llvm::concat<const Value>(reads, writes))
    spaces += buffer.getDefiningOp<plan::TileOp>() ? 't' : 'g';
  auto kernel = plan::LoopKernelAttr::get(context, spaces, std::ssize(writes),
                                          std::ssize(parameters),
                                          queue != nullptr, nests);
  return plan::LaunchOp::create(builder, location, kernel, reads.getArrayRef(),
                                writes.getArrayRef(), parameters);
}

} // namespace dagplan::conversion
