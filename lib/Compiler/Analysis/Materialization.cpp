// Collects the nodes that ops need in memory, and adds those that pytato's MPMS
// rule chooses.

#include "dagplan/Compiler/Analysis/Materialization.h"

using namespace mlir;

namespace dagplan {
namespace {

constexpr auto reasonNames = std::to_array<StringRef>(
    {"input", "parameter", "constant", "size", "step", "received",
     "sparse product", "call result", "stored", "sent", "kernel operand",
     "call operand", "function output", "output", "mpms"});
static_assert(reasonNames.size() == static_cast<size_t>(Reason::Mpms) + 1);

/// Returns the operands that MPMS follows. As in pytato, a send's data is not
/// among them.
OperandRange predecessors(Operation &op) {
  return op.getOperands().drop_front(isa<dag::SendOp>(op) ? 1 : 0);
}

/// Returns how many successors one use counts for. As in pytato, an indexing op
/// counts once for each time that the operand fits in its result.
int64_t successorWeight(Operation &user, Value operand) {
  if (!isa<dag::IndexOp>(user) || dag::symbolicMark.of(&user) ||
      dag::symbolicMark.of(operand.getDefiningOp()))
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

Materialization::Materialization(Operation *graph) {
  assert(graph->hasTrait<dag::HoldsGraph>());
  for (Operation &op : graph->getRegion(0).front()) {
    if (dag::storedMark.of(&op))
      add(&op, Reason::Stored);
    auto storage = dyn_cast<dag::StorageOpInterface>(op);
    if (!storage)
      continue;
    if (std::optional<Reason> reason = storage.getResultReason())
      add(&op, *reason);
    for (OpOperand &use : op.getOpOperands())
      if (auto reason = storage.getOperandReason(use.getOperandNumber()))
        add(use.get().getDefiningOp(), *reason);
  }
}

const Materialization &Materialization::get(AnalysisManager analyses,
                                            MaterializeStrategy strategy) {
  if (strategy == MaterializeStrategy::Mpms)
    return analyses.getAnalysis<MpmsMaterialization>();
  return analyses.getAnalysis<Materialization>();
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

MpmsMaterialization::MpmsMaterialization(Operation *graph)
    : Materialization(graph) {
  if (!isa<dag::RankOp>(graph))
    return;
  Block &body = graph->getRegion(0).front();
  llvm::DenseMap<Operation *, MpmsNode> nodes;
  for (Operation &op : body.without_terminator()) {
    auto extentUses = dag::extentUsesMark.of(&op);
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
        !isa<dag::SendOp>(op) && !dag::hasNamedResults(&op))
      add(&op, Reason::Mpms);
    if (contains(&op))
      node.sources = {&op};
  }
}

} // namespace dagplan
