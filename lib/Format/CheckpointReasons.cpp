// Compares the states of a rank with the contracts of its external kernels.

#include "CheckpointReasons.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <map>
#include <set>

namespace dagplan::format {
namespace {

using Add = std::function<void(std::string_view, std::string)>;
using States = std::map<std::string_view, const StateLayout *>;

std::string describeStorage(int64_t pageBytes) {
  return pageBytes == 0 ? "contiguous"
                        : concat("in pages of ", pageBytes, " bytes");
}

void checkBinding(const std::string &kernel, const Contract &contract,
                  const StateBinding &binding, const StateLayout &state,
                  const Add &add) {
  auto listed =
      std::ranges::find(contract.states, binding.param, &StateParam::param);
  std::string bound = concat("node '", binding.node, "' passes state '",
                             state.name, "' as '", binding.param, "' of ");
  if (listed == contract.states.end() && binding.reshaped)
    return;
  if (contract.numerics == "tolerance")
    add("state_not_exact", concat(kernel, " touches state '", state.name,
                                  "', and its numerics are 'tolerance'"));
  if (listed == contract.states.end())
    add("state_param_undeclared",
        concat(bound, kernel, ", whose contract does not list it"));
  else if (listed->pageBytes != state.pageBytes)
    add("state_param_undeclared",
        concat(bound, kernel, ", whose contract lists it as ",
               describeStorage(listed->pageBytes), ", not ",
               describeStorage(state.pageBytes)));
  if (listed != contract.states.end() && !state.contents.empty() &&
      listed->contents != state.contents)
    add("state_layout", concat(bound, kernel, ", whose contract lists it as a ",
                               listed->contents, ", not a ", state.contents));
  if (binding.dtype != state.dtype ||
      (state.contents == "prefix" && binding.shape != state.shape))
    add("state_layout",
        concat(bound, kernel, ", which takes it as ",
               describeArray(binding.dtype, binding.shape), ", not ",
               describeArray(state.dtype, state.shape)));
}

void checkKernel(const SelectedKernel &kernel, const States &states,
                 const Add &add) {
  std::string name =
      concat("kernel '", kernel.name, "' (", kernel.implementation, ")");
  if (!kernel.contract)
    return add("kernel_undeclared",
               name + R"( has no contract; "checkpoint": {} declares one)");
  if (kernel.contract->hiddenState)
    add("kernel_hidden_state", name + " has hidden state");
  std::set<std::string_view> bound;
  for (const StateBinding &binding : kernel.bindings) {
    if (!states.contains(binding.state))
      fail(name, " is bound to the unknown state '", binding.state, "'");
    bound.insert(binding.param);
    checkBinding(name, *kernel.contract, binding, *states.at(binding.state),
                 add);
  }
  for (const StateParam &listed : kernel.contract->states)
    if (!bound.contains(listed.param))
      add("state_param_invalid", concat("the contract of ", name, " lists '",
                                        listed.param, "', which is no state"));
}

} // namespace

void findLocalReasons(const RankCheckpoint &rank, const Add &add) {
  States states;
  for (const StateLayout &state : rank.states) {
    states[state.name] = &state;
    std::string name = concat("state '", state.name, "'");
    if (state.contents.empty())
      add("state_undeclared",
          name + R"( has no "contents": "value" or "prefix")");
    if (state.writers.empty())
      add("state_never_written", "no node writes " + name);
  }
  for (const SelectedKernel &kernel : rank.kernels)
    checkKernel(kernel, states, add);
  for (const std::string &buffer : rank.uncovered)
    add("uncovered_buffer", buffer + " outlives a step, but is no state");
}

} // namespace dagplan::format
