// Finds the ops that some arrays need, and runs them as messages allow.

#include "RankReplay.h"

#include "MapEvaluator.h"
#include "dagplan/Compiler/Scalar/Evaluate.h"
#include "dagplan/Support/Fail.h"

#include <cstring>

using namespace mlir;

namespace dagplan::origin {
namespace {

void requireSameType(Value value, const ArrayView *array, StringRef name) {
  if (!value || !array || dag::dtypeOf(value) != array->dtype ||
      dag::shapeOf(value) != ArrayRef(array->shape))
    fail("the graph is not that of the plan, as they differ in '", name, "'");
}

ValuesRef integerValues(int64_t value) {
  auto values = std::make_shared<Values>(DType::Int64, ArrayRef<int64_t>());
  std::memcpy(values->storage.data(), &value, sizeof value);
  return values;
}

/// Returns the arrays that depend on no float and no message. Such an array has
/// no origins, so the readers of equal ones are made to read the first.
DenseSet<Value> mergeExactArrays(ArrayRef<Operation *> ops) {
  DenseSet<Value> exact;
  std::map<std::vector<const void *>, Value> firstOfKind;
  for (Operation *op : ops) {
    if (!isa<dag::MapOp, dag::UpdateOp>(op) && !op->hasTrait<dag::Given>())
      continue;
    Value array = op->getResult(0);
    if (isInexact(dag::dtypeOf(array)) ||
        !llvm::all_of(op->getOperands(),
                      [&](Value operand) { return exact.contains(operand); }))
      continue;
    exact.insert(array);
    if (auto map = dyn_cast<dag::MapOp>(op)) {
      std::vector<const void *> kind{map.getExpr().getAsOpaquePointer(),
                                     array.getType().getAsOpaquePointer()};
      for (Value operand : op->getOperands())
        kind.push_back(operand.getAsOpaquePointer());
      if (auto [first, isNew] = firstOfKind.try_emplace(kind, array); !isNew)
        array.replaceAllUsesWith(first->second);
    }
  }
  return exact;
}

} // namespace

RankReplay::RankReplay(dag::RankOp rank, const runtime::FailedRank &failed,
                       int64_t step)
    : rank(rank), failed(failed), step(step) {
  for (Operation &op : rank.getBody()->without_terminator()) {
    ops.push_back(&op);
    // A send must wait only for its data, and its readers not for that.
    if (auto send = dyn_cast<dag::SendOp>(op); send && send.getPassed()) {
      send.getResult().replaceAllUsesWith(send.getPassed());
      send.getPassedMutable().clear();
    }
    if (auto input = dyn_cast<dag::InputOp>(op); input && !op.use_empty()) {
      auto given = failed.inputs.find(input.getName().str());
      requireSameType(input,
                      given == failed.inputs.end() ? nullptr : &given->second,
                      input.getName());
    }
  }
  for (const runtime::BadResult &result : failed.results)
    requireSameType(outputOf(result), &result.array, result.output);
  computeIndexArrays();
}

Value RankReplay::outputOf(const runtime::BadResult &result) {
  dag::OutputsOp outputs = rank.getOutputs();
  for (auto [name, value] :
       llvm::zip_equal(outputs.getNames().getAsValueRange<StringAttr>(),
                       outputs.getValues()))
    if (name == result.output)
      return value;
  return nullptr;
}

void RankReplay::computeIndexArrays() {
  DenseSet<Value> exact = mergeExactArrays(ops);
  for (Operation *op : llvm::reverse(ops)) {
    bool isIndexArray =
        op->getNumResults() == 1 && indexArrays.contains(op->getResult(0));
    auto map = dyn_cast<dag::MapOp>(op);
    if (!isIndexArray && (!map || map->use_empty()))
      continue;
    std::vector<bool> isIndex = isIndexArray
                                    ? std::vector(op->getNumOperands(), true)
                                    : findIndexOperands(map);
    for (auto [k, operand] : llvm::enumerate(op->getOperands()))
      if (isIndex[k] && exact.contains(operand))
        indexArrays.try_emplace(operand);
  }
  for (Operation *op : ops)
    if (op->getNumResults() == 1 && indexArrays.contains(op->getResult(0)))
      indexArrays[op->getResult(0)] = compute(op, {}, indexArraysOf(op), {});
}

SmallVector<ValuesRef> RankReplay::indexArraysOf(Operation *op) const {
  return llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return indexArrays.lookup(operand);
  });
}

void RankReplay::addReader(Value array, const Selection &elements) {
  Slot &slot = slots[array];
  ++slot.readersLeft;
  if (!dag::hasNamedResults(array.getDefiningOp()))
    slot.needed.add(elements, dag::sizeOf(array));
}

void RankReplay::start(ArrayRef<std::pair<Value, Selection>> kept, bool sends) {
  slots.clear();
  pending.clear();
  for (const auto &[array, elements] : kept)
    addReader(array, elements);
  for (uint32_t position = ops.size(); position-- > 0;) {
    Operation *op = ops[position];
    bool isNeeded = isa<dag::SendOp>(op) ? sends
                                         : op->getNumResults() == 1 &&
                                               slots.contains(op->getResult(0));
    if (!isNeeded)
      continue;
    // An external call gives the values of its results itself.
    if (!isa<dag::ResultOp>(op))
      pending.push_back(position);
    // Any op but a map reads its operands whole.
    std::vector<Selection> reads(op->getNumOperands());
    if (auto map = dyn_cast<dag::MapOp>(op))
      reads = findReads(map, slots[map].needed, indexArraysOf(op));
    for (auto [operand, elements] : llvm::zip_equal(op->getOperands(), reads))
      addReader(operand, elements);
  }
  std::ranges::reverse(pending);
}

bool RankReplay::advance(Mailbox &mailbox) {
  std::vector<uint32_t> waiting;
  for (uint32_t position : pending)
    if (!tryRun(position, mailbox))
      waiting.push_back(position);
  pending.swap(waiting);
  return pending.size() < waiting.size();
}

bool RankReplay::tryRun(uint32_t position, Mailbox &mailbox) {
  Operation *op = ops[position];
  SmallVector<ValuesRef> operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(valuesOf(operand)))
      return false;
  Origin here{.op = position, .rank = uint32_t(failed.rank)};
  if (auto recv = dyn_cast<dag::RecvOp>(op))
    return (slots[recv].values = mailbox.receive(recv)) != nullptr;
  if (auto send = dyn_cast<dag::SendOp>(op))
    mailbox.send(send, operands[0]);
  else if (auto external = dyn_cast<dag::ExternOp>(op))
    callExtern(external, operands, here);
  else
    slots[op->getResult(0)].values = compute(
        op, std::exchange(slots[op->getResult(0)].needed, {}), operands, here);
  for (Value operand : op->getOperands())
    if (Slot &slot = slots[operand]; --slot.readersLeft == 0)
      slot.values.reset();
  return true;
}

void RankReplay::callExtern(dag::ExternOp op, ArrayRef<ValuesRef> operands,
                            Origin here) {
  std::vector<ValuesRef> results = externCalls.call(op, operands, here);
  for (auto [param, values] :
       llvm::zip_equal(externCalls.resultsOf(op), results))
    for (Operation *user : op->getUsers())
      if (auto slot = slots.find(user->getResult(0));
          slot != slots.end() &&
          cast<dag::ResultOp>(user).getNameAttr() == param.getName())
        slot->second.values = values;
}

ValuesRef RankReplay::compute(Operation *op, const Selection &selection,
                              ArrayRef<ValuesRef> operands, Origin here) {
  auto given = [&](StringRef bytes) {
    Value array = op->getResult(0);
    return std::make_shared<Values>(dag::dtypeOf(array), dag::shapeOf(array),
                                    bytes, here);
  };
  if (auto map = dyn_cast<dag::MapOp>(op))
    return evaluateMap(map, selection, operands, here);
  if (auto input = dyn_cast<dag::InputOp>(op)) {
    std::span<const char> bytes = failed.inputs.at(input.getName().str()).bytes;
    return given({bytes.data(), bytes.size()});
  }
  if (auto constant = dyn_cast<dag::ConstantOp>(op))
    return given(constant.getData().getBytes());
  if (auto size = dyn_cast<dag::SizeOp>(op))
    return integerValues(size.getValueAttr().getInt());
  if (isa<dag::StepOp>(op))
    return integerValues(step);
  auto update = dyn_cast<dag::UpdateOp>(op);
  if (!update)
    fail("'", op->getName().getStringRef(), "' cannot be evaluated");
  scalar::ConstantArray start{operands[2]->dtype, {}, operands[2]->bytes};
  return updated(*operands[0], *operands[1], start.element(0),
                 int64_t(update.getAxis()));
}

} // namespace dagplan::origin
