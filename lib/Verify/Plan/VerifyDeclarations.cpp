// Checks the buffers, inputs, outputs and states of a rank.

#include "VerifyRank.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <map>
#include <set>

namespace dagplan::format {
namespace {

void verifyBuffer(const RankPlan &rank, BufferId id) {
  const Buffer &buffer = rank.buffers[id];
  int64_t bytes = byteSize(buffer);
  verifyLayout(buffer.dtype, buffer.shape, buffer.layout);
  if (!buffer.layout.isDense() && buffer.space != Space::Arena)
    fail("invalid_layout: ", describeBuffer(rank, id), " must be dense");
  auto expectWithin = [&](int64_t limit, std::string_view region) {
    if (buffer.offset % alignment != 0)
      fail(describeBuffer(rank, id), " at offset ", buffer.offset,
           " is not aligned to ", alignment, " bytes");
    if (buffer.offset < 0 || buffer.offset > limit - bytes)
      fail(describeBuffer(rank, id), " at offset ", buffer.offset,
           " lies outside the ", limit, " bytes of ", region);
  };
  switch (buffer.space) {
  case Space::Arena:
    return expectWithin(rank.arenaBytes, "the arena");
  case Space::Tile:
    return expectWithin(rank.scratchBytes, "tile scratch");
  case Space::Constant:
    return expectWithin(maxArrayBytes, "constants");
  case Space::Step:
    if (buffer.dtype != DType::Int64 || bytes != itemSize(DType::Int64))
      fail(describeBuffer(rank, id), " must hold one int64");
    break;
  case Space::Input:
  case Space::Output:
    break;
  }
  if (buffer.offset != 0)
    fail(describeBuffer(rank, id), " has its own memory, but offset ",
         buffer.offset);
}

template <typename T>
std::map<std::string_view, const T *> indexByName(const std::vector<T> &list,
                                                  std::string_view kind) {
  std::map<std::string_view, const T *> index;
  for (const T &element : list)
    if (!index.emplace(element.name, &element).second)
      fail("two ", kind, " are named '", element.name, "'");
  return index;
}

void verifyInputs(const RankPlan &rank) {
  std::vector<int> names(rank.buffers.size());
  for (const Input &input : rank.inputs) {
    if (checkedBuffer(rank, input.buffer).space != Space::Input)
      fail("input '", input.name, "' names ",
           describeBuffer(rank, input.buffer));
    ++names[input.buffer];
    if (!std::set<std::string_view>{"", "fixed", "output_only", "stream"}
             .contains(input.role))
      fail("input '", input.name, "' has the unknown role '", input.role, "'");
  }
  for (BufferId id = 0; id < std::ssize(rank.buffers); ++id)
    if (rank.buffers[id].space == Space::Input && names[id] != 1)
      fail(describeBuffer(rank, id), " belongs to ", names[id],
           " inputs, expected 1");
}

void verifyOutputs(const RankPlan &rank) {
  for (const Output &output : rank.outputs) {
    Space space = checkedBuffer(rank, output.buffer).space;
    if (space == Space::Arena || space == Space::Tile)
      fail("output '", output.name, "' names ",
           describeBuffer(rank, output.buffer), ", which does not last");
  }
}

void verifyStates(const RankPlan &rank) {
  auto inputs = indexByName(rank.inputs, "inputs");
  auto outputs = indexByName(rank.outputs, "outputs");
  indexByName(rank.states, "states");
  std::set<BufferId> stateInputs, fed, passedOn;
  for (const State &state : rank.states)
    if (auto input = inputs.find(state.input); input != inputs.end())
      stateInputs.insert(input->second->buffer);
  for (const State &state : rank.states) {
    std::string where = concat("state '", state.name, "': ");
    if (!inputs.contains(state.input))
      fail(where, "there is no input '", state.input, "'");
    if (!outputs.contains(state.output))
      fail(where, "there is no output '", state.output, "'");
    if (inputs[state.input]->role == "stream")
      fail(where, "its input is a stream");
    BufferId in = inputs[state.input]->buffer;
    if (state.copy && *state.copy >= rank.buffers.size())
      fail(where, "there is no buffer ", *state.copy);
    auto out = BufferId(state.copy.value_or(outputs[state.output]->buffer));
    const Buffer &before = rank.buffers[in], &after = rank.buffers[out];
    if (!stateInputs.contains(out) && after.space != Space::Output)
      fail(where, "its output is ", describeBuffer(rank, out),
           ", expected a state's input or an output buffer");
    if (before.dtype != after.dtype || before.shape != after.shape)
      fail(where, describeBuffer(rank, out), " cannot feed ",
           describeBuffer(rank, in));
    if (!fed.insert(in).second || !passedOn.insert(out).second)
      fail(where, "it shares a buffer with another state");
  }
}

} // namespace

void verifyLayout(DType dtype, std::span<const int64_t> shape,
                  const Layout &layout) {
  if (!layout.isDense() && tiledLayout(dtype, shape, layout.tile).isDense())
    fail("invalid_layout: the ", describeLayout(layout), " of ",
         describeArray(dtype, shape), " must be written as dense");
}

const Buffer &checkedBuffer(const RankPlan &rank, BufferId id) {
  if (id < 0 || id >= std::ssize(rank.buffers))
    fail("there is no buffer ", id);
  return rank.buffers[id];
}

std::vector<StateBuffers> buffersOfStates(const RankPlan &rank) {
  std::map<std::string_view, BufferId> inputs, outputs;
  for (const Input &input : rank.inputs)
    inputs[input.name] = input.buffer;
  for (const Output &output : rank.outputs)
    outputs[output.name] = output.buffer;
  std::vector<StateBuffers> found;
  found.reserve(rank.states.size());
  for (const State &state : rank.states)
    found.push_back({state.name, inputs.at(state.input),
                     BufferId(state.copy.value_or(outputs.at(state.output)))});
  return found;
}

void verifyDeclarations(const RankPlan &rank) {
  for (int64_t bytes : {rank.arenaBytes, rank.scratchBytes})
    if (bytes < 0 || bytes > maxArrayBytes)
      fail("the arena or tile scratch has the impossible size ", bytes);
  for (BufferId id = 0; id < std::ssize(rank.buffers); ++id)
    verifyBuffer(rank, id);
  verifyInputs(rank);
  verifyOutputs(rank);
  verifyStates(rank);
}

} // namespace dagplan::format
