// Assembles loop nests into a CPU kernel's attribute, and creates its launch.

#include "LoopKernelBuilder.h"

#include "dagplan/Compiler/Scalar/LongSums.h"
#include "dagplan/Compiler/Scalar/Scopes.h"

using namespace mlir;

namespace dagplan::conversion {

InstrId LoopKernelBuilder::loop(InstrId trips, int64_t maxTrips) {
  assert(std::ssize(results) == current.loops && "loops come before stores");
  std::optional<int64_t> known = expr.constantInteger(trips);
  if (known == 1)
    return expr.integer(0);
  if (known > 1)
    maxTrips = *known;
  results.push_back(trips);
  expr.setAxisRange(current.loops, {0, std::max<int64_t>(maxTrips - 1, 0)});
  return expr.index(current.loops++);
}

InstrId LoopKernelBuilder::lane(int64_t lanes) {
  assert(llvm::isPowerOf2_64(lanes) && "a vector has a power of two of lanes");
  current.lanes = lanes;
  return lanes == 1 ? expr.integer(0)
                    : expr.var(scalar::laneLevel, expr.integer(0),
                               expr.integer(lanes));
}

InstrId LoopKernelBuilder::tile() {
  return boundedScalar(0, rules::maxTensorBytes);
}

InstrId LoopKernelBuilder::size(int64_t value) {
  parameters.push_back(value);
  return boundedScalar(std::ssize(parameters), rules::maxTensorBytes);
}

int64_t LoopKernelBuilder::addOffset(int64_t value) {
  parameters.push_back(value);
  return firstScalar + std::ssize(parameters);
}

InstrId LoopKernelBuilder::offset(int64_t number) {
  expr.setOperandRange(number, {-rules::maxTensorBytes, rules::maxTensorBytes});
  return expr.make(Opcode::Operand, DType::Int64, {}, number);
}

std::optional<InstrId> LoopKernelBuilder::findInvariantTest() const {
  if (current.loops < 2)
    return std::nullopt;
  std::optional<InstrId> test;
  std::array isPlain{true, true};
  for (size_t k = current.loops + 1; k < results.size(); k += 2) {
    const Instr &value = expr[results[k]];
    if (value.op != Opcode::Select ||
        value.args[0] != test.value_or(value.args[0]))
      return std::nullopt;
    test = value.args[0];
    for (int side : {0, 1}) {
      const Instr &arm = expr[value.args[1 + side]];
      isPlain[side] &= arm.op == Opcode::Const || scalar::isRead(arm);
    }
  }
  bool isInvariant = test && expr.loopsOf(*test) >> (current.loops - 1) == 0;
  return isInvariant && (isPlain[0] || isPlain[1]) ? test : std::nullopt;
}

void LoopKernelBuilder::unswitch() {
  std::optional<InstrId> test = findInvariantTest();
  if (!test)
    return;
  auto resultsIf = [&](bool truth) {
    SmallVector<InstrId> own = results;
    InstrId &trips = own[current.loops - 1];
    InstrId none = expr.integer(0);
    trips = expr.select(*test, truth ? trips : none, truth ? none : trips);
    for (size_t k = current.loops + 1; k < own.size(); k += 2)
      own[k] = expr[own[k]].args[truth ? 1 : 2];
    return own;
  };
  closed.push_back({current.loops, current.lanes,
                    scalar::finishWithLongSumsInBlocks(expr, resultsIf(true))});
  results = resultsIf(false);
}

void LoopKernelBuilder::closeNest() {
  current.body = takeBody();
  closed.push_back(std::exchange(current, {}));
}

plan::LaunchOp LoopKernelBuilder::createLaunch(OpBuilder &builder,
                                               Location location, Value queue) {
  MLIRContext *context = builder.getContext();
  if (queue) {
    reads.try_emplace(queue, -1);
    parameters.append(2, 0);
  }
  auto nests = llvm::map_to_vector(closed, [&](Nest &nest) {
    return plan::NestAttr::get(context, nest.loops, nest.lanes,
                               renumber(context, std::move(nest.body)));
  });
  auto readList = llvm::to_vector(reads.keys());
  auto writeList = llvm::to_vector(writes.keys());
  std::string spaces;
  for (Value buffer : llvm::concat<Value>(readList, writeList))
    if (buffer.getDefiningOp<plan::TileOp>())
      spaces += 't';
    else if (bypassing.contains(buffer))
      spaces += 'b';
    else
      spaces += plan::bytesOf(buffer) >= minStreamedBytes ? 's' : 'g';
  auto kernel = plan::LoopKernelAttr::get(
      context, spaces, std::ssize(writeList), std::ssize(parameters),
      queue != nullptr, nests);
  return plan::LaunchOp::create(builder, location, kernel, readList, writeList,
                                parameters);
}

} // namespace dagplan::conversion
