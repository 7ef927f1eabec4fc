// Finds the nodes that write each state, and the kernel calls that are given
// one.

#include "TraceStates.h"

using namespace mlir;

namespace dagplan::checkpoint {
namespace {

Value skipSends(Value value) {
  while (auto send = value.getDefiningOp<dag::SendOp>())
    value = send.getPassed();
  return value;
}

Value skipReshapes(Value value) {
  value = skipSends(value);
  while (auto reshape = value.getDefiningOp<dag::ReshapeOp>())
    value = skipSends(reshape.getInput());
  return value;
}

/// Returns the ops that an output or a send needs.
DenseSet<Operation *> findNeeded(dag::RankOp rank) {
  DenseSet<Operation *> needed;
  for (Operation &op : llvm::reverse(*rank.getBody()))
    if (isa<dag::OutputsOp, dag::SendOp>(op) || needed.contains(&op))
      for (Value operand : op.getOperands())
        needed.insert(operand.getDefiningOp());
  return needed;
}

/// Finds the parameters through which a kernel call is given a state.
class BindingFinder {
public:
  BindingFinder(ArrayRef<format::StateLayout> states, ArrayRef<StateEnds> ends)
      : states(states), ends(ends) {
    for (auto [k, state] : llvm::enumerate(ends)) {
      statesByOrigin[state.input].push_back(k);
      if (Value origin = skipReshapes(state.output); origin != state.input)
        statesByOrigin[origin].push_back(k);
    }
  }

  std::vector<format::StateBinding> find(dag::ExternOp call,
                                         dag::KernelOp kernel) const {
    std::vector<format::StateBinding> bindings;
    for (auto [operand, param] :
         llvm::zip(call.getInputs(), kernel.getOperandParams())) {
      // A map at the call's own location converts to the parameter's dtype.
      auto map = operand.getDefiningOp<dag::MapOp>();
      bool converts = map && map.getLoc() == call.getLoc() &&
                      map.getInputs().size() == 1 &&
                      map.getInputs()[0].getType() != map.getType();
      bind(call, param.getName(), converts ? map.getInputs()[0] : operand,
           operand, bindings);
    }
    for (Operation *user : call->getUsers())
      bind(call, cast<dag::ResultOp>(user).getName(), user->getResult(0),
           user->getResult(0), bindings);
    llvm::sort(bindings, [](const auto &a, const auto &b) {
      return std::tie(a.param, a.state, a.reshaped) <
             std::tie(b.param, b.state, b.reshaped);
    });
    return bindings;
  }

private:
  /// The graph passes `given`, and the kernel sees it converted to `seen`.
  void bind(dag::ExternOp call, StringRef param, Value given, Value seen,
            std::vector<format::StateBinding> &bindings) const {
    for (size_t k : statesByOrigin.lookup(skipReshapes(given))) {
      bool isEnd =
          llvm::is_contained({ends[k].input, ends[k].output}, skipSends(given));
      bindings.push_back({dag::nodeId(call.getLoc()).str(), param.str(),
                          states[k].name, dag::dtypeOf(seen),
                          dag::shapeOf(seen).vec(), !isEnd});
    }
  }

  ArrayRef<format::StateLayout> states;
  ArrayRef<StateEnds> ends;
  DenseMap<Value, SmallVector<size_t, 1>> statesByOrigin;
};

} // namespace

std::vector<StateEnds> findStateEnds(dag::RankOp rank) {
  if (rank.getStates().empty())
    return {};
  DenseMap<Attribute, Value> inputs, outputs;
  for (dag::InputOp input : rank.getOps<dag::InputOp>())
    inputs[input.getNameAttr()] = input;
  for (auto [name, value] :
       llvm::zip(rank.getOutputs().getNames(), rank.getOutputs().getValues()))
    outputs[name] = value;
  std::vector<StateEnds> ends;
  for (dag::StateAttr state : rank.getStates())
    ends.push_back({inputs.at(state.getInput()),
                    skipSends(outputs.at(state.getOutput()))});
  return ends;
}

std::vector<std::string> findWriters(const StateEnds &state) {
  std::vector<std::string> writers;
  for (Value value = state.output; value != state.input;) {
    Operation *op = value.getDefiningOp();
    if (auto result = dyn_cast<dag::ResultOp>(op))
      op = result.getCall().getDefiningOp();
    writers.push_back(dag::nodeId(op->getLoc()).str());
    auto update = dyn_cast<dag::UpdateOp>(op);
    if (!update)
      break;
    value = skipSends(update.getInput());
  }
  return {writers.rbegin(), writers.rend()};
}

KernelCalls findKernelCalls(dag::RankOp rank,
                            ArrayRef<format::StateLayout> states,
                            ArrayRef<StateEnds> ends,
                            const SymbolTable &symbols) {
  KernelCalls calls;
  if (rank.getOps<dag::ExternOp>().empty())
    return calls;
  DenseSet<Operation *> needed = findNeeded(rank);
  BindingFinder finder(states, ends);
  for (dag::ExternOp call : rank.getOps<dag::ExternOp>())
    if (needed.contains(call))
      calls[call] =
          finder.find(call, symbols.lookup<dag::KernelOp>(call.getKernel()));
  return calls;
}

} // namespace dagplan::checkpoint
