// Looks up a rank's arrays by name, counts its steps, and adds the rank and the
// step to errors.

#include "RankExecutor.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cassert>

using namespace dagplan::format;

namespace dagplan::runtime {

RankExecutor::RankExecutor(RankPlan plan, const EngineFactory &makeEngine,
                           const EngineContext &context)
    : rankPlan(std::move(plan)), engine(makeEngine(rankPlan, context)),
      bindings(rankPlan, *engine) {
  for (const Input &input : rankPlan.inputs)
    inputs.emplace(input.name, inputs.size());
  for (const Output &output : rankPlan.outputs)
    outputs.emplace(output.name, outputs.size());
  if (context.options.check != CheckMode::None)
    resultCheck = std::make_unique<RankCheck>(rankPlan, *engine, bindings,
                                              context.options.check);
}

size_t RankExecutor::indexOfInput(const std::string &name) const {
  auto input = inputs.find(name);
  if (input == inputs.end())
    fail("rank ", rankPlan.rank, " has no input '", name, "'");
  return input->second;
}

void RankExecutor::setInput(const std::string &name, const ArrayView &array) {
  bindings.setInput(indexOfInput(name), array, stepsDone);
}

ArrayView RankExecutor::input(const std::string &name) const {
  return bindings.input(indexOfInput(name), stepsDone);
}

ArrayView RankExecutor::output(const std::string &name) const {
  auto output = outputs.find(name);
  if (output == outputs.end())
    fail("rank ", rankPlan.rank, " has no output '", name, "'");
  if (!hasOutputs)
    fail("there are no outputs until a step has finished");
  BufferId id = rankPlan.outputs[output->second].buffer;
  const Buffer &buffer = rankPlan.buffers[id];
  return {
      buffer.dtype,
      buffer.shape,
      {engine->view(id, stepsDone - 1), static_cast<size_t>(byteSize(buffer))}};
}

GpuArray RankExecutor::gpuOutput(size_t index) {
  if (!hasOutputs)
    fail("there are no outputs until a step has finished");
  BufferId id = rankPlan.outputs.at(index).buffer;
  const Buffer &buffer = rankPlan.buffers[id];
  return {buffer.dtype, buffer.shape, engine->share(id, stepsDone - 1)};
}

size_t RankExecutor::inputOfState(const std::string &name) const {
  auto state = std::ranges::find(rankPlan.states, name, &State::name);
  if (state == rankPlan.states.end())
    fail("rank ", rankPlan.rank, " has no state '", name, "'");
  return inputs.at(state->input);
}

BufferId RankExecutor::bufferOfState(const std::string &name, int64_t offset,
                                     size_t bytes) const {
  BufferId id = rankPlan.inputs[inputOfState(name)].buffer;
  if (midStep)
    fail("an earlier step failed, so the states are lost");
  int64_t size = byteSize(rankPlan.buffers[id]);
  if (offset < 0 || offset > size || bytes > size_t(size - offset))
    fail("rank ", rankPlan.rank, ": state '", name, "' has ", size,
         " bytes, too few for ", bytes, " from offset ", offset);
  return id;
}

void RankExecutor::readState(const std::string &name, int64_t offset,
                             std::span<char> bytes) const {
  engine->read(bufferOfState(name, offset, bytes.size()), stepsDone, offset,
               bytes);
}

void RankExecutor::writeState(const std::string &name, int64_t offset,
                              std::span<const char> bytes) {
  engine->write(bufferOfState(name, offset, bytes.size()), stepsDone, offset,
                bytes);
  markStateGiven(name);
}

StateView RankExecutor::state(const std::string &name) {
  BufferId id = bufferOfState(name, 0, 0);
  const Buffer &buffer = rankPlan.buffers[id];
  return {buffer.dtype,
          buffer.shape,
          {engine->edit(id, stepsDone), static_cast<size_t>(byteSize(buffer))}};
}

void RankExecutor::markStateGiven(const std::string &name) {
  bindings.markGiven(inputOfState(name));
}

bool RankExecutor::isStateFresh(const std::string &name) const {
  return bindings.isFresh(inputOfState(name));
}

void RankExecutor::requireCheck() const {
  if (!resultCheck)
    fail("the job does not check its results");
}

void RankExecutor::exemptOutput(size_t index, bool isExempt) {
  requireCheck();
  resultCheck->setExempt(index, isExempt);
}

bool RankExecutor::isOutputClean(size_t index) const {
  requireCheck();
  return resultCheck->isClean(index);
}

void RankExecutor::setSteps(int64_t steps) {
  engine->skipSteps(steps - stepsDone);
  stepsDone = steps;
  hasOutputs = false;
}

std::vector<ActionProfile> RankExecutor::profile() const {
  return engine->profile(std::max<int64_t>(stepsTimed, 1));
}

void RankExecutor::beginStep(bool mayReturnEarly) {
  engine->mayReturnEarly = mayReturnEarly;
  midStep = true;
  hasOutputs = false;
  if (resultCheck)
    resultCheck->beforeStep();
  bindings.beforeStep(stepsDone);
  engine->beginStep(stepsDone);
}

bool RankExecutor::advance() {
  assert(midStep && "beginStep must come first");
  try {
    Engine::Progress progress = engine->advance(stepsDone, observer);
    if (progress != Engine::Progress::Finished)
      return progress == Engine::Progress::Advanced;
    bindings.afterStep(stepsDone);
  } catch (const Error &error) {
    if (observer)
      observer->onFailure(error.what());
    fail(error.what(), " (rank ", rankPlan.rank, ", step ", stepsDone, ")");
  }
  midStep = false;
  hasOutputs = true;
  ++stepsDone;
  ++stepsTimed;
  if (observer)
    observer->onStepsDone(stepsDone);
  return true;
}

std::string RankExecutor::describeWait() const {
  return concat("in step ", stepsDone, ", rank ", rankPlan.rank, " waits for ",
                engine->describeWait());
}

} // namespace dagplan::runtime
