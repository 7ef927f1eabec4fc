// Simulates a processor that starts one instruction after another, and picks at
// each step one whose inputs are ready.

#include "ListScheduler.h"

#include "Compiler/Target/LLVM/EmitterSupport.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"

#include <set>

using namespace llvm;
using namespace dagplan::dag;

namespace dagplan::codegen {
namespace {

/// One instruction. Its times are in cycles of a typical processor.
struct Task {
  InstrId id;
  /// The time until the next task can start, and until its own value is ready.
  double issue = 0.25, latency = 3;
  /// The registers that its value takes.
  int64_t vectors = 1;
  /// The positions of other tasks, without repeats.
  SmallVector<size_t, 3> inputs, users;
  size_t inputsLeft = 0, usersLeft = 0;
  /// When its inputs are ready, and the longest chain that starts with it.
  double start = 0, height = 0;
};

Task taskFor(InstrId id, const NestValues &values, const GuardedArms &arms) {
  if (values.isGather(values.expr[id]) || arms.guardOf(id))
    return {id, 4, 16};
  auto cost = double(scalar::costOf(values.expr[id]));
  if (values.isLongRoutine(id))
    return {id, cost / 3, cost * 1.5};
  return cost > 1 ? Task{id, 1, cost} : Task{id};
}

/// Lists the tasks depth first, which is an order that needs few registers.
std::vector<Task> listTasks(ArrayRef<InstrId> roots, const NestValues &values,
                            const GuardedArms &arms) {
  std::vector<Task> tasks;
  DenseMap<InstrId, std::optional<size_t>> positions;
  auto isListed = [&](InstrId id) {
    return values.isDefined(id) || positions.contains(id);
  };
  auto inputsOf = [&](InstrId id) {
    const GuardedArms::Guard *guard = arms.guardOf(id);
    return guard ? guard->inputs
                 : SmallVector<InstrId>(ArrayRef(values.expr[id].args));
  };
  auto add = [&](InstrId id) {
    Task task = taskFor(id, values, arms);
    if (isInexact(values.expr[id].type))
      task.vectors = values.vectorsPer(id);
    for (InstrId input : inputsOf(id))
      if (std::optional<size_t> position = positions.lookup(input);
          position && !is_contained(task.inputs, *position)) {
        task.inputs.push_back(*position);
        tasks[*position].users.push_back(tasks.size());
      }
    const Instr &instr = values.expr[id];
    positions[id] = std::nullopt;
    if (task.inputs.empty() && !values.isGather(instr) &&
        (instr.op == Opcode::At || !isInexact(instr.type)))
      return;
    positions[id] = tasks.size();
    tasks.push_back(std::move(task));
  };
  for (InstrId root : roots)
    emitInPostOrder(root, isListed, inputsOf, add);
  for (Task &task : reverse(tasks)) {
    task.inputsLeft = task.inputs.size();
    task.usersLeft = task.users.size();
    for (size_t user : task.users)
      task.height = std::max(task.height, tasks[user].height);
    task.height += task.latency;
  }
  return tasks;
}

} // namespace

SmallVector<InstrId> scheduleForLatency(ArrayRef<InstrId> roots,
                                        const NestValues &values,
                                        const GuardedArms &arms,
                                        int64_t registers) {
  // Looking at only so many tasks in each step keeps the time linear.
  constexpr size_t maxCandidates = 64;
  std::vector<Task> tasks = listTasks(roots, values, arms);
  std::set<size_t> available;
  for (auto [position, task] : enumerate(tasks))
    if (task.inputs.empty())
      available.insert(position);

  SmallVector<InstrId> order;
  double now = 0;
  int64_t live = 0;
  auto growth = [&](size_t k) {
    int64_t change = tasks[k].users.empty() ? 0 : tasks[k].vectors;
    for (size_t input : tasks[k].inputs)
      change -= tasks[input].usersLeft == 1 ? tasks[input].vectors : 0;
    return change;
  };
  // Once the registers are full, only a task that takes no more of them may
  // leave the depth-first order.
  auto rank = [&](size_t k) {
    return std::pair(std::max(tasks[k].start, now),
                     live < registers ? -tasks[k].height : 0);
  };
  while (!available.empty()) {
    size_t best = *available.begin(), seen = 0;
    for (auto k = available.begin();
         k != available.end() && seen < maxCandidates; ++k, ++seen)
      if ((live < registers || growth(*k) <= 0) && rank(*k) < rank(best))
        best = *k;
    available.erase(best);
    live += growth(best);
    const Task &task = tasks[best];
    order.push_back(task.id);
    now = std::max(now, task.start);
    for (size_t input : task.inputs)
      --tasks[input].usersLeft;
    for (size_t user : task.users) {
      tasks[user].start = std::max(tasks[user].start, now + task.latency);
      if (--tasks[user].inputsLeft == 0)
        available.insert(user);
    }
    now += task.issue;
  }
  assert(order.size() == tasks.size());
  return order;
}

} // namespace dagplan::codegen
