// Runs a rank on the CPU, as a list of tasks with one for each action.

#include "CpuPeaks.h"
#include "Runtime/Core/Engine.h"
#include "Task.h"

#include <algorithm>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

class CpuEngine final : public Engine {
public:
  CpuEngine(const RankPlan &plan, const EngineContext &job)
      : memory(plan, job.folder.path(), job.workers, job.options.sharesMemory,
               !job.borrowsArena),
        messages(plan, job.transport,
                 [&](BufferId id) { return memory[id].at(0); }),
        resultScanner(job.options.check == CheckMode::None
                          ? nullptr
                          : std::make_unique<CpuScanner>(
                                plan, memory, job.workers, job.options.check)),
        context{plan,
                memory,
                job.kernels,
                job.workers,
                messages,
                job.options.profile,
                resultScanner.get(),
                tasks},
        taskSeconds(plan.actions.size()), borrowsArena(job.borrowsArena) {
    tasks.resize(plan.actions.size());
    for (size_t k = tasks.size(); k-- > 0;)
      tasks[k] =
          std::visit([&](const auto &kind) { return makeTask(context, kind); },
                     plan.actions[k]);
  }

  bool isMovable(BufferId id) const override { return memory.isMovable(id); }
  void move(BufferId id, char *data) override {
    data ? memory.lend(id, data) : memory.reclaim(id);
  }

  void write(BufferId id, int64_t step, int64_t offset,
             std::span<const char> bytes) override {
    char *to = edit(id, step) + offset;
    if (to != bytes.data())
      std::ranges::copy(bytes, to);
  }
  void read(BufferId id, int64_t step, int64_t offset,
            std::span<char> bytes) override {
    std::copy_n(view(id, step) + offset, bytes.size(), bytes.data());
  }
  const char *view(BufferId id, int64_t step) override {
    return memory[id].at(step);
  }
  char *edit(BufferId id, int64_t step) override { return memory[id].at(step); }
  void deliver(BufferId id, int64_t step, std::span<char> bytes) override {
    context.workers.copy(bytes.data(), view(id, step), std::ssize(bytes));
  }
  void skipSteps(int64_t steps) override { memory.skipSteps(steps); }

  void beginStep(int64_t step) override {
    nextTask = 0;
    taskStart.reset();
    memory.setStep(step);
    if (borrowsArena)
      memory.moveArena(context.workers.arena());
  }

  Progress advance(int64_t step, RankObserver *observer) override {
    for (size_t first = nextTask; nextTask < tasks.size(); ++nextTask) {
      if (observer)
        observer->onAction(step, nextTask);
      if (context.profile && !taskStart)
        taskStart = Clock::now();
      if (!tasks[nextTask]->run(step))
        return nextTask > first ? Progress::Advanced
                                : Progress::WaitsForMessage;
      if (taskStart)
        taskSeconds[ownerOf(nextTask)] += secondsSince(*taskStart);
      taskStart.reset();
    }
    return Progress::Finished;
  }

  std::string describeWait() const override {
    return messages.describeWait(
        std::get<Wait>(context.plan.actions[nextTask]).message);
  }

  ResultScanner &scanner() override { return *resultScanner; }

  std::vector<ActionProfile> profile(int64_t steps) const override {
    std::vector<ActionProfile> actions =
        profileActions(context.plan, context.kernels, taskSeconds, steps);
    for (size_t k = 0; k < tasks.size(); ++k)
      tasks[k]->describe(actions[k]);
    return actions;
  }

  const Traffic &traffic() const override { return messages.traffic(); }
  Peaks measurePeaks() const override {
    return measureCpuPeaks(context.workers.size());
  }

private:
  /// Returns the action under which a profile counts the time of this one.
  size_t ownerOf(size_t action) const {
    const auto *early = std::get_if<EarlyTiles>(&context.plan.actions[action]);
    return early ? early->group : action;
  }

  CpuMemory memory;
  RankMessages messages;
  std::unique_ptr<CpuScanner> resultScanner;
  std::vector<std::unique_ptr<Task>> tasks;
  TaskContext context;
  std::vector<double> taskSeconds;
  bool borrowsArena;
  size_t nextTask = 0;
  /// When the rank first tried its next task. It is set only when profiling.
  std::optional<Clock::time_point> taskStart;
};

} // namespace

std::unique_ptr<Engine> makeCpuEngine(const RankPlan &plan,
                                      const EngineContext &context) {
  return std::make_unique<CpuEngine>(plan, context);
}

} // namespace dagplan::runtime
