// Hashes inputs, and says how they differ from those that a checkpoint records.

#include "GuardedInputs.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cassert>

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

} // namespace dagplan::checkpoint
