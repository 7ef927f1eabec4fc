// The form in which the CPU engine holds a plan's actions, with all lookups
// done at load time.

#pragma once

#include "CpuMemory.h"
#include "CpuScanner.h"
#include "Runtime/Core/KernelTable.h"
#include "Runtime/Core/RankMessages.h"
#include "Runtime/Core/Workers.h"
#include "dagplan/Runtime/Core/Profile.h"

namespace dagplan::runtime {

/// An action that is ready to run. Its buffers may move between steps.
class Task {
public:
  virtual ~Task() = default;
  /// Returns false if it must wait for a message; it is then run again.
  virtual bool run(int64_t step) = 0;
  /// Adds the task's own measurements to the profile of its action.
  virtual void describe(ActionProfile &profile) const {}
};

/// A task that calls `function(step)`.
template <typename Function>
std::unique_ptr<Task> makeTaskOf(Function function) {
  struct FunctionTask final : Task {
    explicit FunctionTask(Function function) : function(std::move(function)) {}
    bool run(int64_t step) override {
      function(step);
      return true;
    }
    Function function;
  };
  return std::make_unique<FunctionTask>(std::move(function));
}

/// What a task needs from its engine. All of it outlives the task.
struct TaskContext {
  const format::RankPlan &plan;
  const CpuMemory &memory;
  const KernelTable &kernels;
  Workers &workers;
  RankMessages &messages;
  bool profile;
  /// This is null unless the job checks its results.
  CpuScanner *scanner;
  /// The task of each action. Those of later actions are made first.
  const std::vector<std::unique_ptr<Task>> &tasks;
};

std::unique_ptr<Task> makeTask(const TaskContext &, const format::Group &);
std::unique_ptr<Task> makeTask(const TaskContext &, const format::EarlyTiles &);
std::unique_ptr<Task> makeTask(const TaskContext &, const format::Copy &);
std::unique_ptr<Task> makeTask(const TaskContext &, const format::Update &);
std::unique_ptr<Task> makeTask(const TaskContext &, const format::Check &);
std::unique_ptr<Task> makeTask(const TaskContext &, const format::Start &);
std::unique_ptr<Task> makeTask(const TaskContext &, const format::Wait &);

} // namespace dagplan::runtime
