// Checks what the graph declares about its states and kernels, and converts it
// to the records of a checkpoint layout.

#include "TraceStates.h"

#include "dagplan/Format/CheckpointLayout.h"

using namespace mlir;

namespace dagplan::checkpoint {

format::StateLayout parseState(dag::StateAttr attr, Value input) {
  format::StateLayout state{.name = attr.getName().str(),
                            .dtype = dag::dtypeOf(input),
                            .shape = dag::shapeOf(input).vec()};
  dag::ContentsAttr contents = attr.getContents();
  if (!contents)
    return state;
  state.contents = contents.getKind();
  state.pageBytes = contents.getPageBytes();
  state.whole = contents.getWhole();
  if (!contents.getRows().empty() || contents.getSameOnAllRanks())
    state.distribution = {contents.getRows().str(),
                          contents.getSameOnAllRanks()};
  if (state.contents == "prefix") {
    state.axis = contents.getAxis();
    if (state.axis < 0 && state.axis >= -std::ssize(state.shape))
      state.axis += std::ssize(state.shape);
    state.length = contents.getLength();
    state.perStep = contents.getPerStep();
  }
  format::verifyStateLayout(state);
  return state;
}

std::vector<format::InputRole> findDistributedInputs(dag::RankOp rank) {
  std::vector<format::InputRole> inputs;
  for (dag::InputOp input : rank.getOps<dag::InputOp>()) {
    StringAttr rows = dag::rowsMark.of(input);
    bool isSame = dag::sameOnAllRanksMark.of(input) != nullptr;
    if (rows || isSame)
      inputs.push_back({.name = input.getName().str(),
                        .distribution = format::Distribution{
                            rows ? rows.str() : "", isSame}});
  }
  return inputs;
}

std::optional<format::Contract> parseContract(dag::ContractAttr attr) {
  if (!attr)
    return std::nullopt;
  format::Contract contract{
      .hiddenState = attr.getHiddenState(),
      .whole = attr.getWhole(),
      .steps = {{attr.getMinBefore(), attr.getMultipleBefore()},
                {attr.getMinAfter(), attr.getMultipleAfter()},
                attr.getAtEnd()},
      .numerics = attr.getNumerics().str()};
  for (dag::KernelStateAttr state : attr.getStates())
    contract.states.push_back({state.getParam().str(),
                               state.getContents().str(),
                               state.getPageBytes()});
  format::verifyContract(contract);
  return contract;
}

} // namespace dagplan::checkpoint
