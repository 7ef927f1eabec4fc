// Replaces each call by its function's body, without recursion and within a
// limit on the graph's growth.

#include "dagplan/Compiler/Transforms/Graph/Passes.h"

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Support/TopologicalOrder.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace dagplan {

#define GEN_PASS_DEF_INLINECALLSPASS
#include "dagplan/Compiler/Transforms/Graph/Passes.h.inc"

namespace {

/// Refuses recursion, and ranks that would grow by more than `limit` ops.
LogicalResult checkExpansion(ModuleOp module, const SymbolTable &symbols,
                             uint64_t limit) {
  SmallVector<Operation *> graphs;
  llvm::DenseMap<Operation *, size_t> positions;
  for (Operation &op : *module.getBody())
    if (op.hasTrait<dag::HoldsGraph>()) {
      positions[&op] = graphs.size();
      graphs.push_back(&op);
    }
  Dependencies calls;
  for (Operation *graph : graphs) {
    calls.addItem();
    for (auto call : graph->getRegion(0).getOps<dag::CallOp>())
      calls.addNeed(positions.at(symbols.lookup(call.getFunction())));
  }
  TopologicalOrder sorted = sortTopologically(calls);
  if (!sorted.cycle.empty()) {
    auto function = cast<dag::FunctionOp>(graphs[sorted.cycle.front()]);
    return function.emitError()
           << "the function '" << function.getName() << "' calls itself";
  }
  std::vector<uint64_t> sizes(graphs.size());
  for (size_t k : sorted.order) {
    bool isRank = isa<dag::RankOp>(graphs[k]);
    sizes[k] = isRank ? 0 : llvm::range_size(graphs[k]->getRegion(0).front());
    for (size_t callee : calls.needsOf(k))
      sizes[k] = llvm::SaturatingAdd(sizes[k], sizes[callee]);
    if (isRank && sizes[k] > limit)
      return graphs[k]->emitError()
             << "its calls expand to more than " << limit << " nodes";
  }
  return success();
}

void addReasons(Operation *op, ArrayRef<Attribute> added) {
  llvm::SmallSetVector<Attribute, 4> reasons;
  if (auto own = dag::materializedMark.of(op))
    reasons.insert_range(own);
  reasons.insert_range(added);
  dag::materializedMark.set(
      op, ArrayAttr::get(op->getContext(), reasons.takeVector()));
}

Value copyAs(OpBuilder &builder, Location location, Value value,
             RankedTensorType type) {
  dag::ExprBuilder expr;
  dag::InstrId result = expr.add(dag::Opcode::Operand, dag::dtypeOf(value), {});
  if (value.getType() != type)
    result = expr.add(dag::Opcode::Cast,
                      *dag::dtypeOfElement(type.getElementType()), result);
  return dag::MapOp::create(
      builder, location, type, value,
      builder.getAttr<dag::ExprAttr>(expr.finish(result)));
}

/// Converts `value` to the dtype of `type`, which has the same shape.
Value convert(OpBuilder &builder, Location location, Value value,
              RankedTensorType type) {
  return value.getType() == type ? value
                                 : copyAs(builder, location, value, type);
}

/// Replaces an op that is only another name for `value`, and moves its marks to
/// the op that defines `value`.
void replaceKeepingMarks(Operation *op, Value value) {
  Attribute spec = dag::placementMark.of(op);
  Attribute other = dag::placementMark.of(value.getDefiningOp());
  if (spec && other && spec != other) {
    OpBuilder builder(op->getContext());
    builder.setInsertionPointAfterValue(value);
    value = copyAs(builder, op->getLoc(), value,
                   cast<RankedTensorType>(value.getType()));
  }
  Operation *definition = value.getDefiningOp();
  if (auto reasons = dag::materializedMark.of(op))
    addReasons(definition, reasons.getValue());
  for (StringRef name : {dag::storedMark.name, dag::labelMark.name,
                         dag::layoutMark.name, dag::placementMark.name})
    if (Attribute mark = op->getDiscardableAttr(name);
        mark && !definition->getDiscardableAttr(name))
      definition->setDiscardableAttr(name, mark);
  op->getResult(0).replaceAllUsesWith(value);
  op->erase();
}

/// Puts the function's body after the call, and leaves the call unused.
void expand(dag::CallOp call, dag::FunctionOp function, bool addsCallSite) {
  OpBuilder builder(call.getContext());
  builder.setInsertionPointAfter(call);
  IRMapping clones;
  for (Operation &op : function.getBody()->without_terminator()) {
    Operation *clone = builder.clone(op, clones);
    if (addsCallSite)
      clone->setLoc(CallSiteLoc::get(op.getLoc(), call.getLoc()));
  }
  dag::OutputsOp outputs = function.getOutputs();
  llvm::SmallDenseMap<Attribute, Value> results;
  for (auto [name, value] : llvm::zip(outputs.getNames(), outputs.getValues()))
    results[name] = clones.lookup(value);
  for (Operation *user : llvm::make_early_inc_range(call->getUsers()))
    replaceKeepingMarks(user,
                        results.at(cast<dag::ResultOp>(user).getNameAttr()));

  llvm::SmallDenseMap<Attribute, Value> arguments;
  for (auto [name, value] : llvm::zip(function.getParams(), call.getInputs()))
    arguments[name] = value;
  for (dag::InputOp param : function.getOps<dag::InputOp>()) {
    Operation *clone = clones.lookup(param.getOperation());
    builder.setInsertionPoint(clone);
    replaceKeepingMarks(clone, convert(builder, clone->getLoc(),
                                       arguments.at(param.getNameAttr()),
                                       param.getType()));
  }
}

void convertOperands(dag::ExternOp call, dag::KernelOp kernel) {
  OpBuilder builder(call);
  for (auto [operand, param] :
       llvm::zip(call.getInputsMutable(), kernel.getOperandParams())) {
    if (operand.get().getType() == param.getArrayType())
      continue;
    operand.set(
        convert(builder, call.getLoc(), operand.get(), param.getArrayType()));
    addReasons(operand.get().getDefiningOp(),
               builder.getStringAttr(reasonName(Reason::KernelOperand)));
  }
}

/// Walks the rank once. An inlined body comes right after its call, so the
/// calls inside it are reached too.
void flatten(dag::RankOp rank, const SymbolTable &symbols, bool addsCallSites) {
  llvm::DenseMap<Attribute, Value> inputs;
  for (Operation *next = &rank.getBody()->front(); next;) {
    Operation *op = next;
    next = op->getNextNode();
    if (auto call = dyn_cast<dag::CallOp>(op)) {
      expand(call, symbols.lookup<dag::FunctionOp>(call.getFunction()),
             addsCallSites);
      next = call->getNextNode();
      call.erase();
    } else if (auto external = dyn_cast<dag::ExternOp>(op)) {
      convertOperands(external,
                      symbols.lookup<dag::KernelOp>(external.getKernel()));
    } else if (auto input = dyn_cast<dag::InputOp>(op)) {
      auto [first, isNew] = inputs.try_emplace(input.getNameAttr(), input);
      if (!isNew)
        replaceKeepingMarks(input, first->second);
    }
  }
}

struct InlineCallsPass : impl::InlineCallsPassBase<InlineCallsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    if (failed(checkExpansion(module, symbols, maxOps))) {
      signalPassFailure();
      return;
    }
    for (dag::RankOp rank : module.getOps<dag::RankOp>())
      flatten(rank, symbols, callSites);
    for (dag::FunctionOp function :
         llvm::make_early_inc_range(module.getOps<dag::FunctionOp>()))
      function.erase();
  }
};

} // namespace
} // namespace dagplan
