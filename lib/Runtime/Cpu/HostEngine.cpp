#include "HostEngine.h"

#include "Task.h"

#include <algorithm>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

class HostEngine final : public Engine {
public:
  HostEngine(const RankPlan &plan, const EngineParts &parts, bool borrowsArena)
      : memory(plan, parts.folder.path(), parts.options.sharesMemory,
               !borrowsArena),
        mailbox(plan, parts.transport,
                [&](BufferId id) { return memory[id].at(0); }),
        context{plan,       memory,  parts.kernels,
                parts.team, mailbox, parts.options.profile},
        taskSeconds(plan.actions.size()), borrowsArena(borrowsArena) {
    for (const Action &action : plan.actions)
      tasks.push_back(std::visit(
          [&](const auto &kind) { return makeTask(context, kind); }, action));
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
    context.team.copy(bytes.data(), view(id, step), std::ssize(bytes));
  }
  void flipStates() override { memory.flipStates(); }

  void beginStep(int64_t step) override {
    nextTask = 0;
    taskStart.reset();
    memory.setStep(step);
    if (borrowsArena)
      memory.moveArena(context.team.arena());
  }

  Progress advance(int64_t step, RankObserver *observer) override {
    for (size_t first = nextTask; nextTask < tasks.size(); ++nextTask) {
      if (observer)
        observer->onAction(step, nextTask);
      if (context.profile && !taskStart)
        taskStart = Clock::now();
      if (!tasks[nextTask]->run(step))
        return nextTask > first ? Progress::Moved : Progress::WaitsForMessage;
      if (taskStart)
        taskSeconds[nextTask] += secondsSince(*taskStart);
      taskStart.reset();
    }
    return Progress::Finished;
  }

  std::string describeWait() const override {
    return mailbox.describeWait(
        std::get<Wait>(context.plan.actions[nextTask]).message);
  }

  std::vector<ActionProfile> profile(int64_t steps) const override {
    std::vector<ActionProfile> actions;
    for (size_t k = 0; k < tasks.size(); ++k) {
      actions.push_back({std::string(actionName(context.plan.actions[k])),
                         taskSeconds[k] / static_cast<double>(steps)});
      tasks[k]->describe(actions.back());
    }
    return actions;
  }

  const Traffic &traffic() const override { return mailbox.traffic(); }
  Peaks measurePeaks() const override {
    return runtime::measurePeaks(context.team.size());
  }

private:
  RankMemory memory;
  Mailbox mailbox;
  TaskContext context;
  std::vector<std::unique_ptr<Task>> tasks;
  std::vector<double> taskSeconds;
  bool borrowsArena;
  size_t nextTask = 0;
  /// When profiling: when the rank came to its next task.
  std::optional<Clock::time_point> taskStart;
};

} // namespace

std::unique_ptr<Engine> makeHostEngine(const RankPlan &plan,
                                       const EngineParts &parts,
                                       bool borrowsArena) {
  return std::make_unique<HostEngine>(plan, parts, borrowsArena);
}

} // namespace dagplan::runtime
