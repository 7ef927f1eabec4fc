// The questions about results and their bits that both engines' scanners ask.

#include "ResultScanner.h"

#include "dagplan/Format/Accesses.h"

#include <cassert>
#include <set>

using namespace dagplan::format;

namespace dagplan::runtime {

BitTest::BitTest(DType dtype, CheckMode mode) {
  assert(isInexact(dtype) && mode != CheckMode::None);
  bool isSingle = realType(dtype) == DType::Float32;
  uint64_t lowestBits = isSingle ? 0x100000001 : 1;
  signs = lowestBits << (isSingle ? 31 : 63);
  // An infinity's magnitude is one unit of the exponent short of the sign's
  // place, and a NaN's is greater.
  addend = (lowestBits << (isSingle ? 23 : 52)) -
           (mode == CheckMode::Nan ? lowestBits : 0);
}

std::vector<BufferId> watchedBuffers(const RankPlan &plan) {
  std::set<BufferId> watched;
  for (const Output &output : plan.outputs)
    if (const Buffer &buffer = plan.buffers[output.buffer];
        isInexact(buffer.dtype) && byteSize(buffer) > 0)
      watched.insert(output.buffer);
  return {watched.begin(), watched.end()};
}

std::vector<CarriedResult> carriedResults(const RankPlan &plan) {
  std::map<std::string_view, size_t> inputs;
  for (const Input &input : plan.inputs)
    inputs.emplace(input.name, inputs.size());
  std::map<std::string_view, BufferId> outputs;
  for (const Output &output : plan.outputs)
    outputs[output.name] = output.buffer;
  std::map<BufferId, CarriedResult> states;
  for (const State &state : plan.states) {
    size_t input = inputs.at(state.input);
    states[plan.inputs[input].buffer] = {0, outputs.at(state.output), input};
  }
  std::map<BufferId, const Action *> lastWriters;
  for (const Action &action : plan.actions)
    forEachAccess(plan, action, [&](BufferId id, bool writes, int64_t) {
      if (writes)
        lastWriters[id] = &action;
    });

  std::vector<CarriedResult> carried;
  for (BufferId id : watchedBuffers(plan)) {
    const auto *copy = std::get_if<Copy>(lastWriters[id]);
    auto state = states.find(copy ? copy->from : id);
    if (state != states.end() &&
        (copy ? !lastWriters[copy->from]
              : state->second.next == id || !lastWriters[id]))
      carried.push_back({id, state->second.next, state->second.input});
  }
  return carried;
}

} // namespace dagplan::runtime
