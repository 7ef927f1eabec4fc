// Validates the declarations of states and contracts, and looks up where a plan
// keeps each state.

#include "dagplan/Format/CheckpointLayout.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <map>
#include <set>

namespace dagplan::format {
namespace {

void expectOneOf(std::string_view field, std::string_view word,
                 std::initializer_list<std::string_view> words) {
  if (std::ranges::find(words, word) != words.end())
    return;
  std::string expected;
  for (std::string_view each : words)
    expected += concat(expected.empty() ? "" : ", ", each);
  fail(field, " is '", word, "'; expected one of ", expected);
}

void expectAtLeast(std::string_view field, int64_t value, int64_t least) {
  if (value < least)
    fail(field, " is ", value, "; expected at least ", least);
}

/// Only an update can carry a value from step to step outside the states.
std::vector<std::string> findUncovered(const RankPlan &rank,
                                       std::set<BufferId> covered) {
  std::vector<std::string> uncovered;
  for (const Action &action : rank.actions)
    if (const auto *update = std::get_if<Update>(&action)) {
      Space space = rank.buffers[update->array].space;
      if ((space == Space::Input || space == Space::Constant) &&
          covered.insert(update->array).second)
        uncovered.push_back(describeBuffer(rank, update->array));
    }
  return uncovered;
}

} // namespace

void verifyStateLayout(const StateLayout &state) {
  expectAtLeast("paged", state.pageBytes, 0);
  if (!state.contents.empty())
    expectOneOf("contents", state.contents, {"value", "prefix"});
  if (state.contents != "prefix")
    return;
  if (state.axis < 0 || state.axis >= std::ssize(state.shape))
    fail("axis ", state.axis, " is no axis of ",
         describeArray(state.dtype, state.shape));
  expectAtLeast("per_step", state.perStep, 1);
  expectAtLeast("length", state.length, 0);
  if (state.length > state.shape[state.axis])
    fail("length ", state.length, " exceeds the capacity of ",
         state.shape[state.axis]);
}

void verifyContract(const Contract &contract) {
  expectOneOf("numerics", contract.numerics,
              {"bitwise", "same_split", "continuation", "tolerance"});
  for (const StepLimit &limit : {contract.steps.before, contract.steps.after}) {
    expectAtLeast("min", limit.min, 1);
    expectAtLeast("multiple", limit.multiple, 1);
  }
  std::set<std::string_view> params;
  for (const StateParam &param : contract.states) {
    expectOneOf("contents", param.contents, {"value", "prefix"});
    if (!params.insert(param.param).second)
      fail("the param '", param.param, "' is listed twice");
  }
}

RankCheckpoint placeStates(const RankPlan &rank) {
  if (!rank.checkpoint ||
      !std::ranges::equal(rank.checkpoint->states, rank.states, {},
                          &StateLayout::name, &State::name))
    fail("the checkpoint layout does not list the plan's states");
  RankCheckpoint placed = *rank.checkpoint;
  expectAtLeast("budget", placed.budget, 0);
  std::map<std::string_view, BufferId> inputs;
  for (const Input &input : rank.inputs)
    inputs[input.name] = input.buffer;

  std::set<BufferId> covered;
  for (size_t k = 0; k < rank.states.size(); ++k) {
    StateLayout &state = placed.states[k];
    state.input = rank.states[k].input;
    state.init = rank.states[k].startsZero ? "zeros" : "input";
    if (!inputs.contains(state.input))
      fail("state '", state.name, "': there is no input '", state.input, "'");
    state.buffer = inputs[state.input];
    const Buffer &buffer = rank.buffers[state.buffer];
    state.dtype = buffer.dtype;
    state.shape = buffer.shape;
    state.offset = buffer.offset;
    state.layout = buffer.layout;
    verifyStateLayout(state);
    covered.insert(state.buffer);
  }
  for (const SelectedKernel &kernel : placed.kernels)
    if (kernel.contract)
      verifyContract(*kernel.contract);

  placed.inputs.clear();
  for (const Input &input : rank.inputs)
    if (!covered.contains(input.buffer))
      placed.inputs.push_back({input.name, input.role, input.role});
  placed.uncovered = findUncovered(rank, std::move(covered));
  return placed;
}

} // namespace dagplan::format
