#include "RankExecutor.h"

#include "Spin.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>

using namespace dagplan::format;

namespace dagplan::runtime {

RankExecutor::RankExecutor(RankPlan plan, const std::filesystem::path &folder,
                           const KernelTable &kernels, Team &team,
                           Transport &transport, bool profile)
    : rankPlan(std::move(plan)), memory(rankPlan, folder),
      mailbox(rankPlan, memory, transport),
      context{rankPlan, memory, kernels, team, mailbox, profile},
      taskSeconds(rankPlan.actions.size()) {
  for (const Action &action : rankPlan.actions)
    tasks.push_back(std::visit(
        [&](const auto &kind) { return makeTask(context, kind); }, action));
  for (const Input &input : rankPlan.inputs) {
    inputs[input.name] = input.buffer;
    missingInputs.insert(input.name);
    if (input.role == "stream")
      streams[input.name] = {input.buffer, 0,
                             byteSize(rankPlan.buffers[input.buffer])};
  }
  for (const Output &output : rankPlan.outputs)
    outputs[output.name] = output.buffer;
  for (const State &state : rankPlan.states)
    if (state.startsZero)
      missingInputs.erase(state.input);
}

void RankExecutor::setInput(const std::string &name, const ArrayView &array) {
  auto input = inputs.find(name);
  if (input == inputs.end())
    fail("rank ", rankPlan.rank, " has no input '", name, "'");
  const Buffer &buffer = rankPlan.buffers[input->second];
  bool isStream = streams.contains(name);
  std::span<const int64_t> shape = array.shape;
  if (array.dtype != buffer.dtype || (isStream && shape.empty()) ||
      !std::ranges::equal(shape.subspan(isStream ? 1 : 0), buffer.shape))
    fail("rank ", rankPlan.rank, ", input '", name, "': expected ",
         isStream ? "a stream, with one more leading axis than " : "", "shape ",
         describeShape(buffer.shape), " and dtype ", dtypeName(buffer.dtype),
         ", found shape ", describeShape(shape), " and dtype ",
         dtypeName(array.dtype));
  if (checkedBytes(array.dtype, shape) != std::ssize(array.bytes))
    fail("rank ", rankPlan.rank, ", input '", name, "': ", array.bytes.size(),
         " bytes are not ", describeArray(array.dtype, shape));

  char *to = memory[input->second].at(stepsDone);
  if (isStream) {
    Stream &stream = streams.at(name);
    stream.rows = shape[0];
    stream.bytes.resize(array.bytes.size());
    to = stream.bytes.data();
  }
  if (array.dtype == DType::Bool)
    std::ranges::transform(array.bytes, to, [](char x) { return x != 0; });
  else if (to != array.bytes.data())
    std::ranges::copy(array.bytes, to);
  missingInputs.erase(name);
}

ArrayView RankExecutor::output(const std::string &name) const {
  auto output = outputs.find(name);
  if (output == outputs.end())
    fail("rank ", rankPlan.rank, " has no output '", name, "'");
  if (stepsDone == 0 || midStep)
    fail("there are no outputs until a step has finished");
  const Buffer &buffer = rankPlan.buffers[output->second];
  return {buffer.dtype,
          buffer.shape,
          {memory[output->second].at(stepsDone - 1),
           static_cast<size_t>(byteSize(buffer))}};
}

std::vector<ActionProfile> RankExecutor::profile() const {
  auto steps = static_cast<double>(std::max<int64_t>(stepsDone, 1));
  std::vector<ActionProfile> actions;
  for (size_t k = 0; k < tasks.size(); ++k) {
    actions.push_back(
        {std::string(actionName(rankPlan.actions[k])), taskSeconds[k] / steps});
    tasks[k]->describe(actions.back());
  }
  return actions;
}

void RankExecutor::checkInputs() const {
  if (midStep)
    fail("an earlier step failed, so the job cannot go on");
  if (!missingInputs.empty())
    fail("rank ", rankPlan.rank, ": input '", *missingInputs.begin(),
         "' was not given");
  for (const auto &[name, stream] : streams)
    if (stepsDone >= stream.rows)
      fail("rank ", rankPlan.rank, ": stream '", name, "' has ", stream.rows,
           " rows, too few for step ", stepsDone);
}

void RankExecutor::beginStep() {
  nextTask = 0;
  midStep = true;
  memory.setStep(stepsDone);
  for (const auto &[name, stream] : streams)
    std::copy_n(stream.bytes.data() + stepsDone * stream.rowBytes,
                stream.rowBytes, memory[stream.buffer].at(stepsDone));
}

bool RankExecutor::advance() {
  size_t first = nextTask;
  try {
    for (; nextTask < tasks.size(); ++nextTask) {
      if (context.profile && !taskStart)
        taskStart = Clock::now();
      if (!tasks[nextTask]->run(stepsDone))
        return nextTask > first;
      if (taskStart)
        taskSeconds[nextTask] += secondsSince(*taskStart);
      taskStart.reset();
    }
  } catch (const Error &error) {
    fail(error.what(), " (rank ", rankPlan.rank, ", step ", stepsDone, ")");
  }
  midStep = false;
  ++stepsDone;
  return true;
}

std::string RankExecutor::describeWait() const {
  return concat(
      "in step ", stepsDone, ", rank ", rankPlan.rank, " waits for ",
      mailbox.describeWait(std::get<Wait>(rankPlan.actions[nextTask]).message));
}

} // namespace dagplan::runtime
