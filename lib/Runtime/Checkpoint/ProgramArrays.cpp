// Describes a program's arrays as the states and inputs of a checkpoint layout.

#include "dagplan/Runtime/Checkpoint/ProgramArrays.h"

#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cassert>

namespace dagplan::checkpoint {

ProgramArrays::ProgramArrays(int64_t rank, int64_t worldSize, int64_t step,
                             int64_t budget)
    : rank(rank), allRanks(worldSize), step(step), layout{.budget = budget} {}

std::optional<format::Distribution>
ProgramArrays::declare(const std::string &name, const ArrayView &array,
                       const Spread &spread) {
  if (!spread.rows && !spread.sameOnAllRanks)
    return std::nullopt;
  format::Distribution distribution{.sameOnAllRanks = spread.sameOnAllRanks};
  if (spread.rows) {
    std::span<const int64_t> rows = *spread.rows;
    std::string &rowsName = namesOfRows[{rows.data(), rows.size()}];
    if (rowsName.empty()) {
      for (rowsName = name + ".rows"; inputs.contains(rowsName);)
        rowsName += '_';
      inputs[rowsName] = {
          DType::Int64,
          {std::ssize(rows)},
          {reinterpret_cast<const char *>(rows.data()), rows.size_bytes()}};
    }
    distribution.rows = rowsName;
  }
  withErrorContext(
      [&] { return concat("the array '", name, "'"); },
      [&] { format::verifyDistribution(distribution, array.shape); });
  assert((!spread.rows || std::ssize(*spread.rows) == array.shape[0]) &&
         "each row has a number");
  return distribution;
}

void ProgramArrays::addState(const std::string &name, const ArrayView &first,
                             char *restored, const Spread &spread) {
  if (!states.try_emplace(name, State{first.bytes, restored}).second)
    fail("two states are named '", name, "'");
  layout.states.push_back({.name = name,
                           .contents = "value",
                           .writers = {std::string(owner())},
                           .input = name,
                           .init = "input",
                           .dtype = first.dtype,
                           .shape = first.shape,
                           .buffer = std::ssize(layout.states),
                           .distribution = declare(name, first, spread)});
}

void ProgramArrays::addFixedInput(const std::string &name,
                                  const ArrayView &value,
                                  const Spread &spread) {
  if (!inputs.try_emplace(name, value).second)
    fail("two inputs are named '", name, "'");
  layout.inputs.push_back(
      {name, "fixed", "fixed", declare(name, value, spread)});
}

void ProgramArrays::moveState(size_t index, const char *bytes) {
  const std::string &name = layout.states.at(index).name;
  State &state = states.at(name);
  if (!bytes && !state.bytes.empty())
    fail("state '", name, "' has no data");
  state.bytes = {bytes, state.bytes.size()};
}

std::vector<LocalRank> ProgramArrays::localRanks() {
  return {{this, rank, layout}};
}

ArrayView ProgramArrays::input(const std::string &name) const {
  return inputs.at(name);
}

void ProgramArrays::readState(const std::string &name, int64_t offset,
                              std::span<char> bytes) const {
  std::ranges::copy(states.at(name).bytes.subspan(offset, bytes.size()),
                    bytes.begin());
}

const char *ProgramArrays::hostBytes(const std::string &name) {
  return states.at(name).bytes.data();
}

void ProgramArrays::writeState(const std::string &name, int64_t offset,
                               std::span<const char> bytes) {
  State &state = states.at(name);
  std::ranges::copy(bytes, state.restored + offset);
  // A branch saves what it has restored, before the program has seen it.
  state.bytes = {state.restored, state.bytes.size()};
}

} // namespace dagplan::checkpoint
