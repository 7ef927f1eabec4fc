// The threads on which MLIR runs its parallel loops.

#pragma once

#include "dagplan/Support/Threads.h"

#include "llvm/Support/ThreadPool.h"

#include <map>
#include <mutex>

namespace dagplan {

/// LLVM's own pool aborts the process if it cannot start a thread. This one
/// leaves the task to the thread that waits for it.
class PlanningThreads final : public llvm::ThreadPoolInterface {
public:
  /// The thread that waits counts as one of `threads`.
  explicit PlanningThreads(int threads)
      : threads(threads), spare(threads - 1), processors(allowedProcessors()) {}
  ~PlanningThreads() override { finish(nullptr); }

  void wait() override { finish(nullptr); }
  void wait(llvm::ThreadPoolTaskGroup &group) override { finish(&group); }
  unsigned getMaxConcurrency() const override { return threads; }

private:
  using Task = llvm::unique_function<void()>;
  struct Work {
    std::vector<std::thread> started;
    std::vector<std::shared_ptr<Task>> waiting;
  };

  void asyncEnqueue(Task task, llvm::ThreadPoolTaskGroup *group) override {
    auto shared = std::make_shared<Task>(std::move(task));
    std::scoped_lock lock(mutex);
    Work &work = byGroup[group];
    try {
      if (spare > 0) {
        work.started.push_back(startThreadOn(processors, [this, shared] {
          (*shared)();
          std::scoped_lock lock(mutex);
          ++spare;
        }));
        --spare;
        return;
      }
    } catch (const std::system_error &) {
      spare = 0;
    }
    work.waiting.push_back(std::move(shared));
  }

  void finish(llvm::ThreadPoolTaskGroup *group) {
    std::unique_lock lock(mutex);
    auto entry = byGroup.extract(group);
    lock.unlock();
    if (!entry)
      return;
    for (const std::shared_ptr<Task> &task : entry.mapped().waiting)
      (*task)();
    for (std::thread &thread : entry.mapped().started)
      thread.join();
  }

  int threads, spare;
  std::vector<int> processors;
  std::mutex mutex;
  std::map<llvm::ThreadPoolTaskGroup *, Work> byGroup;
};

} // namespace dagplan
