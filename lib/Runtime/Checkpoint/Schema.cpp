// Compares a checkpoint's states and input roles with a rank's, field by field.

#include "Schema.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

namespace dagplan::checkpoint {
namespace {

void compareField(const std::string &array, std::string_view owner,
                  std::string_view field, const auto &saved,
                  const auto &planned) {
  if (saved != planned)
    fail("schema_mismatch: ", array, ": its ", field, " is ", planned,
         " in the ", owner, ", and ", saved, " in the checkpoint");
}

void compareStates(const Index &index, const format::RankCheckpoint &layout,
                   std::string_view owner) {
  auto describe = [&](std::string_view name) {
    return concat("rank ", index.rank, ", state '", name, "'");
  };
  std::map<std::string_view, const format::StateLayout *> unmatched;
  for (const SavedState &saved : index.states)
    unmatched[saved.state.name] = &saved.state;
  for (const format::StateLayout &state : layout.states) {
    std::string array = describe(state.name);
    auto entry = unmatched.extract(state.name);
    if (!entry)
      fail("schema_mismatch: ", array, ": the checkpoint has no such name");
    const format::StateLayout &saved = *entry.mapped();
    compareField(array, owner, "dtype", dtypeName(saved.dtype),
                 dtypeName(state.dtype));
    compareField(array, owner, "shape", describeShape(saved.shape),
                 describeShape(state.shape));
    compareField(array, owner, "contents", saved.contents, state.contents);
    compareField(array, owner, "axis", saved.axis, state.axis);
    compareField(array, owner, "per_step", saved.perStep, state.perStep);
    // With another length, the next step would not continue the saved prefix.
    compareField(array, owner, "length", saved.length, state.length);
  }
  if (!unmatched.empty())
    fail("schema_mismatch: ", describe(unmatched.begin()->first), ": the ",
         owner, " has no such name");
}

void compareRoles(const Index &index, const format::RankCheckpoint &layout,
                  std::string_view owner) {
  auto describe = [&](std::string_view name) {
    return concat("rank ", index.rank, ", input '", name, "'");
  };
  std::map<std::string_view, std::string_view> unmatched;
  for (const GuardedInput &input : index.inputs)
    unmatched[input.name] = input.role;
  for (const format::InputRole &input : layout.inputs) {
    if (auto entry = unmatched.extract(input.name))
      compareField(describe(input.name), owner, "role", entry.mapped(),
                   input.role);
    else if (input.role != "output_only")
      fail("input_mismatch: ", describe(input.name), ": its role is ",
           input.role, ", but it is unknown to the checkpoint");
  }
  if (!unmatched.empty())
    fail("input_mismatch: ", describe(unmatched.begin()->first),
         ": the checkpoint depends on it, but it is missing from the ", owner);
}

} // namespace

void compareSchema(const Index &saved, const format::RankCheckpoint &layout,
                   std::string_view owner) {
  compareStates(saved, layout, owner);
  compareRoles(saved, layout, owner);
}

} // namespace dagplan::checkpoint
