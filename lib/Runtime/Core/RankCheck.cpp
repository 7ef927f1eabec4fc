// Combines the scanner's findings with what earlier steps have shown, and
// collects the arrays of a failed step.

#include "RankCheck.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cstring>
#include <set>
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

template <typename T>
std::vector<int64_t> listInfiniteParts(std::span<const char> bytes) {
  std::vector<int64_t> infinities;
  for (size_t k = 0; k < bytes.size() / sizeof(T); ++k) {
    T part;
    std::memcpy(&part, &bytes[k * sizeof(T)], sizeof(T));
    if (std::isinf(part))
      infinities.push_back(int64_t(2 * k) + (part < 0));
  }
  return infinities;
}

std::vector<int64_t> listInfinities(const ArrayView &array) {
  return realType(array.dtype) == DType::Float32
             ? listInfiniteParts<float>(array.bytes)
             : listInfiniteParts<double>(array.bytes);
}

} // namespace

RankCheck::RankCheck(const RankPlan &plan, Engine &engine,
                     const Bindings &bindings, CheckMode mode)
    : plan(plan), engine(engine), scanner(engine.scanner()), bindings(bindings),
      mode(mode), inputs(plan.inputs.size()), results(plan.outputs.size()),
      found(plan.buffers.size()) {
  std::set<std::string_view> states;
  for (const State &state : plan.states)
    states.insert(state.input);
  for (size_t k = 0; k < inputs.size(); ++k)
    inputs[k].isState = states.contains(plan.inputs[k].name);
  for (const CarriedResult &result : carriedResults(plan))
    carried.push_back({result});
}

void RankCheck::beforeStep() {
  for (size_t k = 0; k < inputs.size(); ++k)
    inputs[k].isCarried = inputs[k].isState && !bindings.isFresh(k);
  for (Carried &each : carried)
    each.needsFullScan = found[each.next] || bindings.isFresh(each.input);
}

ArrayView RankCheck::inputOf(size_t index, int64_t step,
                             std::deque<Array> &storage) const {
  const auto &[name, id, role] = plan.inputs[index];
  const Buffer &buffer = plan.buffers[id];
  ArrayView array = bindings.input(index, step);
  if (int64_t bytes = byteSize(buffer); role == "stream")
    array = {buffer.dtype, buffer.shape,
             array.bytes.subspan(step * bytes, bytes)};
  if (!isUpdatedInPlace(plan, id))
    return array;
  storage.push_back(
      {array.dtype, array.shape, {array.bytes.begin(), array.bytes.end()}});
  scanner.undoUpdates(id, storage.back().bytes);
  return storage.back().view();
}

ArrayView RankCheck::resultOf(size_t index, int64_t step) const {
  BufferId id = plan.outputs[index].buffer;
  const Buffer &buffer = plan.buffers[id];
  return {buffer.dtype,
          buffer.shape,
          {engine.view(id, step), size_t(byteSize(buffer))}};
}

bool RankCheck::updateInputs(int64_t step) {
  bool hasChanged = false;
  for (size_t k = 0; k < inputs.size(); ++k) {
    BufferId id = plan.inputs[k].buffer;
    if (inputs[k].isCarried || !isInexact(plan.buffers[id].dtype))
      continue;
    Infinities now;
    // The step may have overwritten the infinities of a state.
    if (inputs[k].isState || scanner.holds(id, step, CheckMode::Finite)) {
      std::deque<Array> storage;
      now = listInfinities(inputOf(k, step, storage));
    }
    hasChanged |= now != inputs[k].infinities;
    inputs[k].infinities = std::move(now);
  }
  return hasChanged;
}

bool RankCheck::fails(int64_t step) {
  bool hadPassed = std::exchange(hasPassed, false), hasFailed = false;
  scanner.scanStep(step, found);
  for (const Carried &each : carried)
    if (each.needsFullScan)
      found[each.result] = scanner.holds(each.result, step, mode);

  std::optional<bool> haveInputsChanged;
  for (size_t k = 0; k < results.size(); ++k) {
    Result &result = results[k];
    Infinities before = std::exchange(result.infinities, {});
    result.hasFailed = !result.isExempt && !isClean(k);
    if (result.hasFailed &&
        !scanner.holds(plan.outputs[k].buffer, step, CheckMode::Nan)) {
      if (!haveInputsChanged)
        haveInputsChanged = updateInputs(step);
      result.infinities = listInfinities(resultOf(k, step));
      result.hasFailed = !hadPassed || *haveInputsChanged ||
                         !std::ranges::includes(before, result.infinities);
    }
    hasFailed |= result.hasFailed;
  }
  hasPassed = !hasFailed;
  return hasFailed;
}

FailedRank RankCheck::describe(int64_t step, std::deque<Array> &storage) const {
  FailedRank failed{plan.rank};
  for (size_t k = 0; k < inputs.size(); ++k)
    failed.inputs[plan.inputs[k].name] = inputOf(k, step, storage);
  for (size_t k = 0; k < results.size(); ++k)
    if (const std::string &name = plan.outputs[k].name; results[k].hasFailed)
      failed.results.push_back(
          {name, describeResult(plan, name), resultOf(k, step)});
  return failed;
}

} // namespace dagplan::runtime
