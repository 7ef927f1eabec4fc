// Checks a materialized set. The analysis asks each op's interface and pushes
// the answer to its operands. To be independent of that, this has its own lists
// of ops and judges each op by its users, taking the answers for earlier ops as
// given.

#include "dagplan/Compiler/Analysis/Materialization.h"

#include "dagplan/Dialect/Dag/DagOps.h"

using namespace mlir;

namespace dagplan {
namespace {

bool isSentData(OpOperand &use) {
  return isa<dag::SendOp>(use.getOwner()) && use.getOperandNumber() == 0;
}

bool isRequired(Operation &op) {
  return dag::storedMark.of(&op) ||
         isa<dag::InputOp, dag::ConstantOp, dag::SizeOp, dag::StepOp,
             dag::RecvOp, dag::CsrMatmulOp, dag::ResultOp>(op) ||
         llvm::any_of(op.getUses(), [](OpOperand &use) {
           return isSentData(use) ||
                  isa<dag::ExternOp, dag::CallOp, dag::OutputsOp>(
                      use.getOwner());
         });
}

/// `op` is not required to be in memory, and so is neither sent nor an output.
bool hasSeveralSuccessors(Operation &op) {
  auto extentUses = dag::extentUsesMark.of(&op);
  int64_t count = extentUses ? extentUses.getInt() : 0;
  for (OpOperand &use : op.getUses()) {
    auto index = dyn_cast<dag::IndexOp>(use.getOwner());
    if (!index || dag::symbolicMark.of(index) || dag::symbolicMark.of(&op))
      ++count;
    else if (int64_t size = dag::sizeOf(use.get()); size > 0)
      count += dag::sizeOf(index) / size;
    if (count > 1)
      break;
  }
  return count > 1;
}

/// The first and last positions of a set of ops. The set has several members if
/// they differ.
struct Span {
  int64_t first = INT64_MAX;
  int64_t last = -1;
};

} // namespace

LogicalResult
checkMaterialization(Block &body, MaterializeStrategy strategy,
                     function_ref<bool(Operation *)> isMaterialized) {
  bool mayChoose = strategy == MaterializeStrategy::Mpms &&
                   !isa<dag::FunctionOp>(body.getParentOp());
  llvm::DenseMap<Operation *, Span> sources;
  int64_t position = 0;
  for (Operation &op : body.without_terminator()) {
    Span span;
    for (OpOperand &use : op.getOpOperands()) {
      if (isSentData(use))
        continue;
      Span above = sources.at(use.get().getDefiningOp());
      span = {.first = std::min(span.first, above.first),
              .last = std::max(span.last, above.last)};
    }
    bool expected =
        isRequired(op) || (mayChoose && span.first < span.last &&
                           !isa<dag::SendOp, dag::ExternOp, dag::CallOp>(op) &&
                           hasSeveralSuccessors(op));
    if (expected != isMaterialized(&op))
      return op.emitError() << "the node should " << (expected ? "" : "not ")
                            << "be materialized";
    sources[&op] = expected ? Span{.first = position, .last = position} : span;
    ++position;
  }
  return success();
}

} // namespace dagplan
