// Validates the declarations of states and contracts, and looks up where a plan
// keeps each state.

#include "dagplan/Format/CheckpointLayout.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Spelling.h"
#include "dagplan/Support/Wording.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace dagplan::format {
namespace {

void expectOneOf(std::string_view field, std::string_view word,
                 std::initializer_list<std::string_view> words) {
  if (std::ranges::find(words, word) != words.end())
    return;
  fail(field, " is '", word, "'; expected one of ", joined(words));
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

/// Checks that each array with global rows names an input that can hold them.
void verifyRowInputs(const RankPlan &rank, const RankCheckpoint &placed) {
  std::map<std::string_view, const Input *> inputs;
  for (const Input &input : rank.inputs)
    inputs[input.name] = &input;
  auto verify = [&](const Distribution &distribution, const Buffer &array) {
    verifyDistribution(distribution, array.shape);
    if (distribution.sameOnAllRanks)
      return;
    const std::string &name = distribution.rows;
    if (!inputs.contains(name))
      fail("its rows are in '", name, "', which is no input",
           didYouMean(name, std::views::keys(inputs)));
    if (inputs[name]->role == "stream" ||
        std::ranges::count(rank.states, name, &State::input) > 0)
      fail("its rows are in '", name, "', which changes from step to step");
    const Buffer &rows = rank.buffers[inputs[name]->buffer];
    if ((rows.dtype != DType::Int32 && rows.dtype != DType::Int64) ||
        rows.shape != std::vector{array.shape[0]})
      fail("its rows are in '", name, "', which is ",
           describeArray(rows.dtype, rows.shape), "; expected int32 or int64[",
           array.shape[0], "]");
  };
  for (const StateLayout &state : placed.states)
    if (state.distribution)
      withErrorContext(
          [&] { return concat("invalid_graph: state '", state.name, "'"); },
          [&] { verify(*state.distribution, rank.buffers[state.buffer]); });
  for (const InputRole &input : placed.inputs)
    if (input.distribution)
      withErrorContext(
          [&] { return concat("invalid_graph: input '", input.name, "'"); },
          [&] {
            verify(*input.distribution,
                   rank.buffers[inputs[input.name]->buffer]);
          });
}

} // namespace

void verifyDistribution(const Distribution &distribution,
                        std::span<const int64_t> shape) {
  if (distribution.rows.empty() != distribution.sameOnAllRanks)
    fail("it either has global rows or is the same on all ranks");
  if (!distribution.sameOnAllRanks && shape.empty())
    fail("it has no axes, so it cannot have rows");
}

void verifyStateLayout(const StateLayout &state) {
  if (state.distribution)
    verifyDistribution(*state.distribution, state.shape);
  expectAtLeast("paged", state.pageBytes, 0);
  if (!state.contents.empty())
    expectOneOf("contents", state.contents, {"value", "prefix"});
  if (state.contents != "prefix")
    return;
  if (state.axis < 0 || state.axis >= std::ssize(state.shape))
    fail("axis ", state.axis, " is no axis of ",
         describeArray(state.dtype, state.shape));
  if (state.axis == 0 && state.distribution &&
      !state.distribution->sameOnAllRanks)
    fail("it has global rows, so it cannot grow along axis 0");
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

  std::map<std::string_view, std::optional<Distribution>> distributions;
  for (const InputRole &input : rank.checkpoint->inputs)
    distributions[input.name] = input.distribution;
  placed.inputs.clear();
  for (const Input &input : rank.inputs)
    if (!covered.contains(input.buffer))
      placed.inputs.push_back(
          {input.name, input.role, input.role, distributions[input.name]});
  verifyRowInputs(rank, placed);
  placed.uncovered = findUncovered(rank, std::move(covered));
  return placed;
}

} // namespace dagplan::format
