#include "dagplan/Compiler/Analysis/Materialization.h"

#include "dagplan/Dialect/Dag/DagOps.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace dagplan {
namespace {

constexpr auto reasonNames = std::to_array<StringRef>(
    {"input", "parameter", "constant", "size", "step", "received",
     "sparse product", "call result", "stored", "sent", "kernel operand",
     "call operand", "function output", "output", "mpms"});
static_assert(reasonNames.size() == static_cast<size_t>(Reason::Mpms) + 1);

std::optional<Reason> reasonOfKind(Operation &op) {
  return TypeSwitch<Operation *, std::optional<Reason>>(&op)
      .Case([](dag::InputOp input) {
        return isa<dag::FunctionOp>(input->getParentOp()) ? Reason::Parameter
                                                          : Reason::Input;
      })
      .Case([](dag::ConstantOp) { return Reason::Constant; })
      .Case([](dag::SizeOp) { return Reason::Size; })
      .Case([](dag::StepOp) { return Reason::Step; })
      .Case([](dag::RecvOp) { return Reason::Received; })
      .Case([](dag::CsrMatmulOp) { return Reason::SparseProduct; })
      .Case([](dag::ResultOp) { return Reason::CallResult; })
      .Default(std::nullopt);
}

/// The operands that MPMS follows: a send's data is not among them.
OperandRange predecessors(Operation &op) {
  return op.getOperands().drop_front(isa<dag::SendOp>(op) ? 1 : 0);
}

int64_t successorWeight(Operation &user, Value operand) {
  if (!isa<dag::IndexOp>(user) || user.hasAttr(dag::symbolicAttrName) ||
      operand.getDefiningOp()->hasAttr(dag::symbolicAttrName))
    return 1;
  int64_t size = dag::sizeOf(operand);
  return size == 0 ? 0 : dag::sizeOf(user.getResult(0)) / size;
}

/// MPMS asks only whether a count or a set exceeds one, so both stop at two.
struct MpmsNode {
  int64_t successors = 0;
  SmallVector<Operation *, 2> sources;

  void addSuccessors(int64_t count) {
    successors = std::min<int64_t>(successors + count, 2);
  }
  void addSources(const MpmsNode &other) {
    for (Operation *source : other.sources)
      if (sources.size() < 2 && !llvm::is_contained(sources, source))
        sources.push_back(source);
  }
};

} // namespace

StringRef reasonName(Reason reason) {
  return reasonNames[static_cast<size_t>(reason)];
}

Materialization::Materialization(Block &body, MaterializeStrategy strategy) {
  for (Operation &op : body)
    collect(op);
  if (strategy == MaterializeStrategy::Mpms &&
      isa<dag::RankOp>(body.getParentOp()))
    addMpms(body);
}

SmallVector<Reason> Materialization::reasonsOf(Operation *op) const {
  SmallVector<Reason> reasons;
  for (uint32_t bits = reasonBits.lookup(op); bits != 0; bits &= bits - 1)
    reasons.push_back(static_cast<Reason>(llvm::countr_zero(bits)));
  return reasons;
}

void Materialization::add(Operation *op, Reason reason) {
  reasonBits[op] |= 1U << static_cast<unsigned>(reason);
}

void Materialization::collect(Operation &op) {
  auto addAll = [&](ValueRange operands, Reason reason) {
    for (Value operand : operands)
      add(operand.getDefiningOp(), reason);
  };
  if (std::optional<Reason> reason = reasonOfKind(op))
    add(&op, *reason);
  if (op.getDiscardableAttr(dag::storedAttrName))
    add(&op, Reason::Stored);
  if (isa<dag::SendOp>(op))
    addAll(op.getOperands().take_front(), Reason::Sent);
  else if (isa<dag::ExternOp>(op))
    addAll(op.getOperands(), Reason::KernelOperand);
  else if (isa<dag::CallOp>(op))
    addAll(op.getOperands(), Reason::CallOperand);
  else if (isa<dag::OutputsOp>(op))
    addAll(op.getOperands(), isa<dag::FunctionOp>(op.getParentOp())
                                 ? Reason::FunctionOutput
                                 : Reason::Output);
}

void Materialization::addMpms(Block &body) {
  llvm::DenseMap<Operation *, MpmsNode> nodes;
  for (Operation &op : body.without_terminator()) {
    auto extentUses = op.getAttrOfType<IntegerAttr>(dag::extentUsesAttrName);
    nodes[&op].addSuccessors(extentUses ? extentUses.getInt() : 0);
    for (Value operand : predecessors(op))
      nodes[operand.getDefiningOp()].addSuccessors(
          successorWeight(op, operand));
  }
  for (Operation &op : body.without_terminator()) {
    MpmsNode &node = nodes[&op];
    for (Value operand : predecessors(op))
      node.addSources(nodes.at(operand.getDefiningOp()));
    if (node.sources.size() > 1 && node.successors > 1 &&
        !isa<dag::SendOp, dag::ExternOp, dag::CallOp>(op))
      add(&op, Reason::Mpms);
    if (contains(&op))
      node.sources = {&op};
  }
}

} // namespace dagplan
