// Combines the scanner's findings with what earlier steps have shown, and
// collects the arrays of a failed step.

#include "RankCheck.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <utility>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

bool isUpdatedInPlace(const RankPlan &plan, BufferId id) {
  return std::ranges::any_of(plan.actions, [&](const Action &action) {
    const auto *update = std::get_if<Update>(&action);
    return update && update->array == id;
  });
}

std::string describeResult(const RankPlan &plan, const std::string &output) {
  auto state = std::ranges::find(plan.states, output, &State::output);
  return state == plan.states.end() ? concat("output '", output, "'")
                                    : concat("state '", state->name, "'");
}

} // namespace

RankCheck::RankCheck(const RankPlan &plan, Engine &engine,
                     const Bindings &bindings, CheckMode mode)
    : plan(plan), engine(engine), scanner(engine.scanner()), bindings(bindings),
      mode(mode), results(plan.outputs.size()), found(plan.buffers.size()) {
  for (const CarriedResult &result : carriedResults(plan))
    carried.push_back({result});
}

void RankCheck::beforeStep() {
  for (Carried &each : carried)
    each.needsFullScan = found[each.next] || bindings.isFresh(each.input);
}

bool RankCheck::anyInputIsNotFinite(int64_t step) const {
  return std::ranges::any_of(plan.inputs, [&](const Input &input) {
    return isInexact(plan.buffers[input.buffer].dtype) &&
           scanner.holds(input.buffer, step, CheckMode::Finite);
  });
}

bool RankCheck::fails(int64_t step) {
  scanner.scanStep(step, found);
  for (const Carried &each : carried)
    if (each.needsFullScan)
      found[each.result] = scanner.holds(each.result, step, mode);

  bool knowsInputs = false, hasFailed = false;
  for (size_t k = 0; k < results.size(); ++k) {
    Result &result = results[k];
    result.hasFailed = !result.isExempt && !isClean(k);
    if (!result.hasFailed)
      continue;
    bool allowsInfinities = result.infinities == Infinities::Allowed;
    if (!allowsInfinities && !std::exchange(knowsInputs, true))
      inputsHaveInfinities = anyInputIsNotFinite(step);
    allowsInfinities |= result.infinities == Infinities::IfInputsHaveSome &&
                        inputsHaveInfinities;
    if (allowsInfinities)
      result.hasFailed =
          scanner.holds(plan.outputs[k].buffer, step, CheckMode::Nan);
    hasFailed |= result.hasFailed;
  }
  return hasFailed;
}

void RankCheck::allowInfinities() {
  for (Result &result : results)
    if (result.hasFailed)
      result.infinities = inputsHaveInfinities ? Infinities::IfInputsHaveSome
                                               : Infinities::Allowed;
}

FailedRank RankCheck::describe(int64_t step, std::deque<Array> &storage) const {
  FailedRank failed{plan.rank};
  for (size_t k = 0; k < plan.inputs.size(); ++k) {
    const auto &[name, id, role] = plan.inputs[k];
    const Buffer &buffer = plan.buffers[id];
    ArrayView array = bindings.input(k, step);
    if (int64_t bytes = byteSize(buffer); role == "stream")
      array = {buffer.dtype, buffer.shape,
               array.bytes.subspan(step * bytes, bytes)};
    if (isUpdatedInPlace(plan, id)) {
      storage.push_back(
          {array.dtype, array.shape, {array.bytes.begin(), array.bytes.end()}});
      scanner.undoUpdates(id, storage.back().bytes);
      array = storage.back().view();
    }
    failed.inputs[name] = std::move(array);
  }
  for (size_t k = 0; k < results.size(); ++k) {
    if (!results[k].hasFailed)
      continue;
    const auto &[name, id] = plan.outputs[k];
    const Buffer &buffer = plan.buffers[id];
    failed.results.push_back(
        {name,
         describeResult(plan, name),
         {buffer.dtype,
          buffer.shape,
          {engine.view(id, step), size_t(byteSize(buffer))}}});
  }
  return failed;
}

} // namespace dagplan::runtime
