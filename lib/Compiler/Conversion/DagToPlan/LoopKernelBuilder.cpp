// Assembles loop nests into a CPU kernel's attribute, and creates its launch.

#include "LoopKernelBuilder.h"

#include "dagplan/Compiler/Scalar/Scopes.h"

using namespace mlir;

namespace dagplan::conversion {

InstrId LoopKernelBuilder::loop(InstrId trips, int64_t maxTrips) {
  assert(std::ssize(results) == current.loops && "loops come before stores");
  if (expr.constantInteger(trips) == 1)
    return expr.integer(0);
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
    else
      spaces += plan::bytesOf(buffer) >= minStreamedBytes ? 's' : 'g';
  auto kernel = plan::LoopKernelAttr::get(
      context, spaces, std::ssize(writeList), std::ssize(parameters),
      queue != nullptr, nests);
  return plan::LaunchOp::create(builder, location, kernel, readList, writeList,
                                parameters);
}

} // namespace dagplan::conversion
