// Tracks with vector clocks which work is ordered before which, and reports
// races between the rest.

#include "WorkScheduler.h"
#include "SimulatedMachine.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <set>
#include <utility>

namespace standin {

static void merge(Progress &progress, const Progress &other) {
  for (auto [chain, position] : other)
    progress[chain] = std::max(progress[chain], position);
}

bool Work::isCoveredBy(const Progress &known) const {
  auto entry = known.find(chain);
  return entry != known.end() && entry->second >= position;
}

std::shared_ptr<Work> WorkScheduler::submit(Operation operation, int device,
                                            uint64_t chain,
                                            WorkList dependencies) {
  auto work = std::make_shared<Work>(std::move(operation), device,
                                     std::move(dependencies), chain,
                                     ++submitted[chain], seenByHost);
  for (const auto &dependency : work->dependencies)
    merge(work->progress, dependency->progress);
  work->progress[chain] = work->position;
  open.push_back(work);
  return work;
}

void WorkScheduler::run(const std::shared_ptr<Work> &work) {
  work->isDone = true;
  // Each item takes 10 ms of simulated time, so that code which grows its work
  // until it can be timed stops at once.
  work->time = time += 10'000;
  work->dependencies.clear();
  auto operation = std::exchange(work->operation.run, nullptr);
  if (!operation || machine().hasFaulted)
    return;
  try {
    machine().log("run " + work->operation.name);
    work->footprint = operation();
    for (const auto &other : open)
      if (other->isDone && !other->isCoveredBy(work->progress) &&
          other->footprint.conflictsWith(work->footprint))
        dagplan::fail("race with ", other->operation.name,
                      ": nothing orders the two");
  } catch (const dagplan::Error &error) {
    machine().hasFaulted = true;
    machine().complain(work->operation.name + ": " + error.what());
  }
}

void WorkScheduler::runWithDependencies(const WorkList &works) {
  WorkList needed, stack = works;
  std::set<Work *> seen;
  while (!stack.empty()) {
    auto work = std::move(stack.back());
    stack.pop_back();
    if (work->isDone || !seen.insert(work.get()).second)
      continue;
    needed.push_back(work);
    stack.insert(stack.end(), work->dependencies.begin(),
                 work->dependencies.end());
  }
  // Each item in turn goes as early as it can, so one stream may run far ahead.
  std::ranges::shuffle(needed, machine().random);
  while (!needed.empty()) {
    auto work = needed.back();
    if (work->dependencies.empty()) {
      needed.pop_back();
      if (!work->isDone)
        run(work);
    } else {
      needed.push_back(std::move(work->dependencies.back()));
      work->dependencies.pop_back();
    }
  }
}

void WorkScheduler::runAhead() { runWithDependencies(open); }

void WorkScheduler::wait(const WorkList &works) {
  runWithDependencies(works);
  for (const auto &work : works)
    merge(seenByHost, work->progress);
  Progress seenByAll = seenByHost;
  for (const auto &work : open)
    if (!work->isDone)
      for (auto &[chain, position] : seenByAll)
        position = work->progress.contains(chain)
                       ? std::min(position, work->progress[chain])
                       : 0;
  std::erase_if(open,
                [&](const auto &work) { return work->isCoveredBy(seenByAll); });
}

bool WorkScheduler::poll(const WorkList &works) {
  bool isReady = true;
  for (const auto &work : works)
    isReady &= std::exchange(work->wasPolled, true) || work->isDone;
  if (isReady)
    wait(works);
  return isReady;
}

void WorkScheduler::waitForDevice(int device) {
  WorkList works = open;
  std::erase_if(works,
                [&](const auto &work) { return work->device != device; });
  wait(works);
}

} // namespace standin
