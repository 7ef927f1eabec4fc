// Hashes inputs and first values, and says how they differ from those that a
// checkpoint records.

#include "GuardedInputs.h"

#include "GlobalRows.h"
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

std::string hashState(const RankArrays &rank,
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

Hash sumStateRows(const RankArrays &rank, const format::StateLayout &state,
                  std::span<const int64_t> numbers) {
  int64_t bytes = checkedBytes(state.dtype, state.shape).value_or(0);
  if (bytes == 0)
    return 0;
  int64_t rowBytes = bytes / std::ssize(numbers);
  int64_t rowsAtOnce = std::max<int64_t>(pieceBytes / rowBytes, 1);
  std::vector<char> piece;
  Hash sum = 0;
  for (int64_t row = 0; row < std::ssize(numbers); row += rowsAtOnce) {
    int64_t rows = std::min(rowsAtOnce, std::ssize(numbers) - row);
    piece.resize(rows * rowBytes);
    rank.readState(state.name, row * rowBytes, piece);
    sum += sumRows(piece, numbers.subspan(row, rows));
  }
  return sum;
}

void addFirstValue(FirstValues &values, const LocalRank &local,
                   const format::StateLayout &state) {
  values.hashes[state.name] = hashState(*local.arrays, state);
  if (hasRows(state))
    values.rowSums[state.name] = toHex(
        sumStateRows(*local.arrays, state, local.rows.at(rowsName(state))));
}

} // namespace

Hash GuardedInputs::Stream::sumOfSteps(int64_t begin, int64_t end) const {
  // A factor tells the steps apart, and keeps the sum additive over the ranks.
  Hash sum = 0;
  for (int64_t step = begin; numbers && step < end; ++step)
    sum += sumRows(bytes.subspan(step * rowBytes, rowBytes), *numbers) *
           (hashBytes("step", step) | 1);
  return sum;
}

GuardedInputs::GuardedInputs(const LocalRank &local, int64_t step,
                             int64_t lastStep) {
  for (const format::InputRole &role : local.layout.inputs) {
    if (role.role == "output_only")
      continue;
    ArrayView array = local.arrays->input(role.name);
    const std::vector<int64_t> *numbers =
        hasRows(role) ? &local.rows.at(rowsName(role)) : nullptr;
    if (role.role == "stream") {
      if (array.shape[0] < lastStep)
        fail("input_mismatch: rank ", local.number, ", stream '", role.name,
             "' has ", array.shape[0], " rows, too few for ", lastStep,
             " steps");
      streams.push_back({inputs.size(),
                         array.bytes,
                         std::ssize(array.bytes) / array.shape[0],
                         {},
                         numbers});
    }
    inputs.push_back(
        {role.name, role.role, array.dtype, array.shape,
         toHex(hashBytes({array.bytes.data(), array.bytes.size()})), "",
         role.distribution});
    if (numbers)
      inputs.back().rowSum = toHex(
          role.role == "stream" ? streams.back().sumOfSteps(0, array.shape[0])
                                : sumRows(array.bytes, *numbers));
  }
  advanceTo(step);
}

void GuardedInputs::advanceTo(int64_t step) {
  assert(step >= rowsUsed && "a hashed row cannot be taken back");
  for (Stream &stream : streams) {
    stream.used.add(stream.bytes.subspan(rowsUsed * stream.rowBytes,
                                         (step - rowsUsed) * stream.rowBytes));
    stream.usedSum += stream.sumOfSteps(rowsUsed, step);
  }
  rowsUsed = step;
}

std::vector<GuardedInput> GuardedInputs::records() const {
  std::vector<GuardedInput> current = inputs;
  for (const Stream &stream : streams) {
    current[stream.input].usedXxh3 = toHex(stream.used.digest());
    if (stream.numbers)
      current[stream.input].usedRowSum = toHex(stream.usedSum);
  }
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
  for (const format::StateLayout &state : local.layout.states) {
    if (step > 0 || local.arrays->isStateFresh(state.name)) {
      addFirstValue(values, local, state);
      continue;
    }
    // A state that was never written holds zeros, and a paged one has no memory
    // to read them from yet.
    values.hashes[state.name] = allZeros;
    if (hasRows(state))
      values.rowSums[state.name] = toHex(0);
  }
  return values;
}

FirstValues hashGivenValues(const LocalRank &local) {
  FirstValues values;
  for (const format::StateLayout &state : local.layout.states)
    if (local.arrays->isStateFresh(state.name))
      addFirstValue(values, local, state);
  return values;
}

void compareFirstValues(const Index &saved, const FirstValues &given,
                        std::string_view owner) {
  for (const auto &[name, hash] : given.hashes)
    if (auto first = saved.firstValues.hashes.find(name);
        first != saved.firstValues.hashes.end() && first->second != hash)
      refuseFirstValue(concat("rank ", saved.rank, ", state '", name, "'"),
                       owner);
}

void refuseFirstValue(std::string_view state, std::string_view owner) {
  fail("input_mismatch: ", state,
       ": its first value is not that of the saved run; to go on with that "
       "run, ",
       owner == "plan" ? "load the plan again and give the same value or none"
                       : "give the same value or set ignore_first_values",
       ", or else start this one in another folder");
}

} // namespace dagplan::checkpoint
