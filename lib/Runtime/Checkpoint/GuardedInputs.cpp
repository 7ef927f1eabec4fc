// Hashes inputs and first values, and says how they differ from those that a
// checkpoint records.

#include "GuardedInputs.h"

#include "StateBytes.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cassert>
#include <numeric>

namespace dagplan::checkpoint {
namespace {

std::optional<std::string> findChange(const GuardedInput &saved,
                                      const GuardedInput &given, int64_t step,
                                      bool whole) {
  // A stream's unread rows may change in value and in number, unless a state or
  // kernel depends on all of them.
  bool mayGrow = saved.role == "stream" && !whole;
  if (saved.dtype != given.dtype ||
      !std::ranges::equal(std::span(saved.shape).subspan(mayGrow ? 1 : 0),
                          std::span(given.shape).subspan(mayGrow ? 1 : 0)))
    return concat("it is ", describeArray(given.dtype, given.shape),
                  ", and was ", describeArray(saved.dtype, saved.shape));
  if (saved.usedXxh3 != given.usedXxh3)
    return concat("its first ", step, " rows have changed");
  if (!mayGrow && saved.xxh3 != given.xxh3)
    return saved.role == "stream"
               ? "it has changed, and a state or kernel depends on all of it"
               : "it has changed";
  return std::nullopt;
}

constexpr const char *allZeros = "zeros";

std::string hashState(const runtime::Rank &rank,
                      const format::StateLayout &state) {
  int64_t bytes = checkedBytes(state.dtype, state.shape).value_or(0);
  std::vector<char> buffer(std::min(bytes, pieceBytes));
  Hasher hasher;
  char anyBits = 0;
  for (int64_t offset = 0; offset < bytes; offset += pieceBytes) {
    auto piece = std::span(buffer).first(std::min(pieceBytes, bytes - offset));
    rank.readState(state.name, offset, piece);
    hasher.add(piece);
    if (anyBits == 0)
      anyBits =
          std::reduce(piece.begin(), piece.end(), char{}, std::bit_or<char>());
  }
  return anyBits == 0 ? allZeros : toHex(hasher.digest());
}

} // namespace

GuardedInputs::GuardedInputs(const runtime::Rank &rank,
                             std::span<const format::InputRole> roles,
                             int64_t step, int64_t lastStep) {
  for (const format::InputRole &role : roles) {
    if (role.role == "output_only")
      continue;
    ArrayView array = rank.input(role.name);
    if (role.role == "stream") {
      if (array.shape[0] < lastStep)
        fail("input_mismatch: rank ", rank.plan().rank, ", stream '", role.name,
             "' has ", array.shape[0], " rows, too few for ", lastStep,
             " steps");
      streams.push_back({inputs.size(), array.bytes,
                         std::ssize(array.bytes) / array.shape[0]});
    }
    inputs.push_back(
        {role.name, role.role, array.dtype, array.shape,
         toHex(hashBytes({array.bytes.data(), array.bytes.size()}))});
  }
  advanceTo(step);
}

void GuardedInputs::advanceTo(int64_t step) {
  assert(step >= rowsUsed && "a hashed row cannot be taken back");
  for (Stream &stream : streams)
    stream.used.add(stream.bytes.subspan(rowsUsed * stream.rowBytes,
                                         (step - rowsUsed) * stream.rowBytes));
  rowsUsed = step;
}

std::vector<GuardedInput> GuardedInputs::records() const {
  std::vector<GuardedInput> current = inputs;
  for (const Stream &stream : streams)
    current[stream.input].usedXxh3 = toHex(stream.used.digest());
  return current;
}

void compareInputs(const Index &saved, std::span<const GuardedInput> given,
                   int64_t step, bool whole) {
  std::map<std::string_view, const GuardedInput *> before;
  for (const GuardedInput &input : saved.inputs)
    before[input.name] = &input;
  for (const GuardedInput &input : given)
    if (auto change = findChange(*before.at(input.name), input, step, whole))
      fail("input_mismatch: rank ", saved.rank, ", input '", input.name,
           "': ", *change);
}

FirstValues hashFirstValues(const LocalRank &local, int64_t step) {
  FirstValues values;
  // A state that was never written holds zeros, and a paged one has no memory
  // to read them from yet.
  for (const format::StateLayout &state : local.layout.states)
    values[state.name] = step == 0 && !local.rank->isStateFresh(state.name)
                             ? allZeros
                             : hashState(*local.rank, state);
  return values;
}

void compareFirstValues(const LocalRank &local, const FirstValues &saved) {
  for (const format::StateLayout &state : local.layout.states) {
    auto first = saved.find(state.name);
    if (first != saved.end() && local.rank->isStateFresh(state.name) &&
        hashState(*local.rank, state) != first->second)
      fail("input_mismatch: rank ", local.number(), ", state '", state.name,
           "': its first value is not that of the saved run; to go on with "
           "that run, load the plan again and give the same value or none, or "
           "else start this one in another folder");
  }
}

} // namespace dagplan::checkpoint
