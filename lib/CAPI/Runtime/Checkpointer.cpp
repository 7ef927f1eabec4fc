// Implements dagplan-c/Checkpointer.h on top of the runtime's checkpointer.

#include "dagplan-c/Checkpointer.h"

#include "CAPI/Boundary.h"
#include "MonitorHandle.h"
#include "RunOptions.h"
#include "dagplan/Runtime/Checkpoint/ProgramArrays.h"
#include "dagplan/Support/Json.h"

using namespace dagplan;
using namespace dagplan::capi;

struct DagplanCheckpointer {
  std::shared_ptr<runtime::Communicator> peers;
  checkpoint::Options options;
  checkpoint::ProgramArrays arrays;
  std::optional<checkpoint::StopSignal> stopSignal;
  std::optional<checkpoint::Checkpointer> run;
  std::string report;
};

namespace {

checkpoint::ProgramArrays &arraysBeforeStart(DagplanCheckpointer *handle) {
  if (notNull(handle, "checkpointer")->run)
    throw InvalidArgument("the checkpointer has started already");
  return handle->arrays;
}

checkpoint::Checkpointer &startedRun(DagplanCheckpointer *handle) {
  std::optional<checkpoint::Checkpointer> &run =
      notNull(handle, "checkpointer")->run;
  if (!run)
    throw InvalidArgument("the checkpointer has not started");
  return *run;
}

checkpoint::ProgramArrays::Spread spreadOf(const DagplanNamedArray &named,
                                           const ArrayView &view) {
  if (static_cast<unsigned>(named.spread) > DagplanSameOnAllRanks)
    throw InvalidArgument("the array has an unknown spread");
  if (named.spread != DagplanGlobalRows)
    return {.sameOnAllRanks = named.spread == DagplanSameOnAllRanks};
  size_t count = view.shape.empty() ? 0 : view.shape[0];
  return {std::span(count > 0 ? notNull(named.rows, "rows") : nullptr, count)};
}

} // namespace

DagplanStatus *dagplanCheckpointerCreate(DagplanCommunicator *communicator,
                                         const DagplanRunOptions *options,
                                         int64_t step, int64_t budget,
                                         DagplanCheckpointer **out) {
  return create(out, [&] {
    if (!notNull(options, "options")->run.hasCheckpoints())
      throw InvalidArgument("the options name no checkpoints");
    if (step < 0 || budget < 0)
      throw InvalidArgument("the step and the budget cannot be negative");
    auto peers = communicator ? communicator->peers : nullptr;
    auto handle = std::make_unique<DagplanCheckpointer>(
        peers, options->run,
        checkpoint::ProgramArrays(peers ? peers->rank() : 0,
                                  peers ? peers->size() : 1, step, budget));
    handle->options.steps = checkpoint::openEnded;
    if (options->stopsOnSignal)
      handle->stopSignal.emplace();
    return handle;
  });
}

void dagplanCheckpointerDestroy(DagplanCheckpointer *checkpointer) {
  delete checkpointer;
}

DagplanStatus *dagplanCheckpointerSetMonitor(DagplanCheckpointer *checkpointer,
                                             DagplanMonitor *monitor) {
  return guarded([&] {
    notNull(checkpointer, "checkpointer")->arrays.observer =
        std::bind_front(&status::ProgramMonitor::reportCheckpoint,
                        notNull(monitor, "monitor")->program);
  });
}

DagplanStatus *dagplanCheckpointerAddState(DagplanCheckpointer *checkpointer,
                                           const DagplanNamedArray *state,
                                           void *restored) {
  return guarded([&] {
    ArrayView view = toView(&notNull(state, "state")->array);
    if (!view.bytes.empty())
      notNull(restored, "restored");
    arraysBeforeStart(checkpointer)
        .addState(notNull(state->name, "name"), view,
                  static_cast<char *>(restored), spreadOf(*state, view));
  });
}

DagplanStatus *dagplanCheckpointerAddFixed(DagplanCheckpointer *checkpointer,
                                           const DagplanNamedArray *input) {
  return guarded([&] {
    ArrayView view = toView(&notNull(input, "input")->array);
    arraysBeforeStart(checkpointer)
        .addFixedInput(notNull(input->name, "name"), view,
                       spreadOf(*input, view));
  });
}

DagplanStatus *dagplanCheckpointerStart(DagplanCheckpointer *checkpointer,
                                        bool ignoresFirstValues,
                                        int64_t *resumedFrom) {
  return guarded([&] {
    *notNull(resumedFrom, "resumedFrom") = 0;
    checkpoint::ProgramArrays &arrays = arraysBeforeStart(checkpointer);
    checkpoint::Checkpointer &run = checkpointer->run.emplace(
        arrays, checkpointer->peers.get(), checkpointer->options);
    if (ignoresFirstValues && run.resumes())
      arrays.ignoreFirstValues();
    run.start();
    *resumedFrom = run.summary().resumedFrom;
  });
}

DagplanStatus *dagplanCheckpointerAfterStep(DagplanCheckpointer *checkpointer,
                                            bool stop, bool *isDue) {
  return guarded([&] {
    *notNull(isDue, "isDue") = false;
    checkpoint::Checkpointer &run = startedRun(checkpointer);
    checkpoint::ProgramArrays &arrays = checkpointer->arrays;
    if (arrays.stepsDone() >= checkpoint::openEnded - 1)
      fail("illegal_step: no step can follow step ", arrays.stepsDone());
    arrays.setStepsDone(arrays.stepsDone() + 1);
    const auto &signal = checkpointer->stopSignal;
    *isDue = run.isSaveDue(stop || (signal && signal->wasRaised()));
  });
}

DagplanStatus *dagplanCheckpointerSave(DagplanCheckpointer *checkpointer,
                                       const void *const *states,
                                       size_t count) {
  return guarded([&] {
    checkpoint::Checkpointer &run = startedRun(checkpointer);
    checkpoint::ProgramArrays &arrays = checkpointer->arrays;
    if (count != arrays.stateCount())
      throw InvalidArgument(
          concat("there are ", arrays.stateCount(), " states, not ", count));
    for (size_t k = 0; k < count; ++k)
      arrays.moveState(k,
                       static_cast<const char *>(notNull(states, "states")[k]));
    run.save();
  });
}

DagplanStatus *dagplanCheckpointerFinish(DagplanCheckpointer *checkpointer) {
  return guarded([&] {
    if (std::optional<std::string> failure = startedRun(checkpointer).finish())
      throw Error(*failure);
  });
}

DagplanStatus *dagplanCheckpointerReport(DagplanCheckpointer *checkpointer,
                                         const char **json) {
  return guarded([&] {
    std::string report = toJson(startedRun(checkpointer).summary());
    checkpointer->report = std::move(report);
    *notNull(json, "json") = checkpointer->report.c_str();
  });
}
