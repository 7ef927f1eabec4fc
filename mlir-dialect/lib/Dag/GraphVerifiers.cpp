// Verifies the ops that hold, name and call graphs.

#include "dagplan/Dialect/Dag/DagOps.h"

#include "dagplan/Support/Error.h"
#include "dagplan/Support/Spelling.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

using Inputs = llvm::StringMap<InputOp>;

template <typename Names>
LogicalResult verifyDistinct(Operation *op, StringRef what, Names &&names,
                             StringRef cause = "") {
  llvm::StringSet<> seen;
  for (StringRef name : names)
    if (!seen.insert(name).second)
      return op->emitError()
             << "two " << what << " are named '" << name << "'" << cause;
  return success();
}

/// Checks the rules that ranks and functions share, and collects the inputs by
/// name.
LogicalResult verifyBody(Operation *graph, Block &body, Inputs &inputs) {
  if (!isa<OutputsOp>(body.back()))
    return graph->emitError("the body must end in dag.outputs");
  for (InputOp input : body.getOps<InputOp>()) {
    InputOp first = inputs.try_emplace(input.getName(), input).first->second;
    if (first.getType() != input.getType() ||
        first.getRole() != input.getRole())
      return input.emitError() << "another input named '" << input.getName()
                               << "' has a different shape, dtype or role";
    if (rowsMark.of(first) != rowsMark.of(input) ||
        sameOnAllRanksMark.of(first) != sameOnAllRanksMark.of(input))
      return input.emitError() << "another input named '" << input.getName()
                               << "' is spread over the ranks in another way";
  }
  return success();
}

LogicalResult verifyState(RankOp rank, StateAttr state, const Inputs &inputs,
                          const llvm::StringMap<Type> &outputs) {
  auto emitError = [&] {
    return rank.emitError() << "state '" << state.getName().strref() << "': ";
  };
  StringRef inputName = state.getInput(), outputName = state.getOutput();
  InputOp input = inputs.lookup(inputName);
  Type output = outputs.lookup(outputName);
  if (!input)
    return emitError() << "there is no input '" << inputName << "'"
                       << didYouMean(inputName, inputs.keys());
  if (!output)
    return emitError() << "there is no output '" << outputName << "'"
                       << didYouMean(outputName, outputs.keys());
  if (input.getType() != output)
    return emitError() << "the input is " << describeType(input.getType())
                       << ", but the output is " << describeType(output);
  if (input.getRole() == "stream")
    return emitError() << "its input cannot be a stream";
  if (rowsMark.of(input) || sameOnAllRanksMark.of(input))
    return emitError() << "rows and same_on_all_ranks belong to the state, "
                          "and not to its input";
  return success();
}

LogicalResult verifyArgument(Operation *call, Value operand, StringRef name,
                             RankedTensorType type) {
  if (shapeOf(operand) != type.getShape())
    return call->emitError()
           << "the parameter '" << name << "' has shape "
           << describeShape(type.getShape()) << ", but its operand has "
           << describeShape(shapeOf(operand));
  return success();
}

LogicalResult verifyOperandCount(Operation *call, size_t expected) {
  if (call->getNumOperands() != expected)
    return call->emitError() << "expected " << expected << " operands, found "
                             << call->getNumOperands();
  return success();
}

} // namespace

bool isInFunction(Operation *op) { return isa<FunctionOp>(op->getParentOp()); }

LogicalResult verifyStates(Operation *rank, ArrayAttr list) {
  try {
    statesIn(list);
    return success();
  } catch (const Error &error) {
    return rank->emitError(error.what());
  }
}

LogicalResult RankOp::verify() {
  if (getWorldSizeAttr().getInt() > INT32_MAX)
    return emitError() << "a world of size " << getWorldSize()
                       << " is past the limit of " << INT32_MAX << " ranks";
  if (getWorldSizeAttr().getInt() < 1 || getRank() >= getWorldSize())
    return emitError() << "there is no rank " << getRankAttr().getInt()
                       << " in a world of size " << getWorldSizeAttr().getInt();
  if (failed(verifyStates(*this, getStatesAttr())))
    return failure();
  SmallVector<StateAttr> states = getStates();
  if (failed(verifyDistinct(
          *this, "states",
          llvm::map_range(states, std::mem_fn(&StateAttr::getName)))))
    return failure();
  return verifyDistinct(
      *this, "states' inputs",
      llvm::map_range(states, std::mem_fn(&StateAttr::getInput)),
      " (state_overlap)");
}

LogicalResult RankOp::verifyRegions() {
  Inputs inputs;
  if (failed(verifyBody(*this, *getBody(), inputs)))
    return failure();
  llvm::StringMap<Type> outputs;
  for (auto [name, value] :
       llvm::zip(getOutputs().getNames().getAsValueRange<StringAttr>(),
                 getOutputs().getValues()))
    outputs[name] = value.getType();
  for (StateAttr state : getStates())
    if (failed(verifyState(*this, state, inputs, outputs)))
      return failure();
  return success();
}

LogicalResult FunctionOp::verify() {
  return verifyDistinct(*this, "parameters",
                        getParams().getAsValueRange<StringAttr>());
}

LogicalResult FunctionOp::verifyRegions() {
  for (Operation &op : *getBody()) {
    if (isa<MessageOpInterface>(op))
      return op.emitError("a function cannot send or receive");
    auto input = dyn_cast<InputOp>(op);
    if (input && !llvm::is_contained(getParams(), input.getNameAttr()))
      return op.emitError()
             << "'" << input.getName() << "' is no parameter of the function";
  }
  Inputs inputs;
  return verifyBody(*this, *getBody(), inputs);
}

SmallVector<ParamAttr> KernelOp::getOperandParams() {
  return llvm::filter_to_vector(
      getParams().getAsRange<ParamAttr>(),
      [](ParamAttr param) { return param.getRole() != ParamRole::Out; });
}

StringRef KernelOp::getNameInGraph() {
  StringRef symbol = getSymName();
  return symbol.contains('.') ? symbol.split('.').second : symbol;
}

LogicalResult KernelOp::verify() {
  try {
    getCheckpoint();
    getGpuVersion();
  } catch (const Error &error) {
    return emitError() << "invalid_graph: the contract of kernel '"
                       << getNameInGraph() << "': " << error.what();
  }
  StringRef entry = getEntry();
  if (entry.empty() || llvm::isDigit(entry.front()) ||
      !llvm::all_of(entry, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return emitError() << "the entry '" << entry << "' is not a C identifier";
  SmallVector<StringRef> names;
  for (auto param : getParams().getAsRange<ParamAttr>()) {
    names.push_back(param.getName());
    if (!isArrayType(param.getArrayType()))
      return emitError() << "the parameter '" << names.back()
                         << "' is not an array of a graph dtype";
    if (param.getRole() == ParamRole::Scalar &&
        param.getArrayType().getRank() != 0)
      return emitError() << "the scalar '" << names.back() << "' has axes";
  }
  return verifyDistinct(*this, "parameters", names);
}

LogicalResult OutputsOp::verify() {
  if (getNames().size() != getValues().size())
    return emitError() << getNames().size() << " names for "
                       << getValues().size() << " outputs";
  return verifyDistinct(*this, "outputs",
                        getNames().getAsValueRange<StringAttr>());
}

LogicalResult ExternOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto kernel =
      symbols.lookupNearestSymbolFrom<KernelOp>(*this, getKernelAttr());
  if (!kernel)
    return emitError() << "there is no kernel " << getKernelAttr();
  SmallVector<ParamAttr> params = kernel.getOperandParams();
  if (failed(verifyOperandCount(*this, params.size())))
    return failure();
  for (auto [operand, param] : llvm::zip(getInputs(), params))
    if (failed(verifyArgument(*this, operand, param.getName(),
                              param.getArrayType())))
      return failure();
  return success();
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto function =
      symbols.lookupNearestSymbolFrom<FunctionOp>(*this, getFunctionAttr());
  if (!function)
    return emitError() << "there is no function " << getFunctionAttr();
  if (failed(verifyOperandCount(*this, function.getParams().size())))
    return failure();
  llvm::SmallDenseMap<Attribute, Value> operands;
  for (auto [param, operand] : llvm::zip(function.getParams(), getInputs()))
    operands[param] = operand;
  for (InputOp input : function.getOps<InputOp>())
    if (failed(verifyArgument(*this, operands.at(input.getNameAttr()),
                              input.getName(), input.getType())))
      return failure();
  return success();
}

} // namespace dagplan::dag
