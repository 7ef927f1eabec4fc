// Turns the maps of a row kernel into tasks, fuses those into sweeps, and
// decides what to unroll.

#include "RowSchedule.h"

#include "DeviceKernelBuilder.h"
#include "dagplan/Compiler/Scalar/Scopes.h"

#include <map>
#include <set>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// An outer shape up to this size may be unrolled to join another's sweep. It
/// covers the components of a small tensor.
constexpr int64_t maxCopies = 12;
/// A sweep is unrolled up to this many instructions. That keeps the private
/// arrays that it touches in registers, and has many loads in flight at once.
constexpr int64_t maxUnrolledCost = 1024;

/// Returns the operands of a map that is just `a + b`, `a - b` or `-a`, each
/// with whether it is negated.
SmallVector<std::pair<Value, bool>, 2> summandsOf(dag::MapOp map) {
  const Expr &expr = exprOf(map);
  const Instr &root = expr.root();
  if (root.op != Opcode::Add && root.op != Opcode::Sub &&
      root.op != Opcode::Neg)
    return {};
  Reads reads(map);
  SmallVector<std::pair<Value, bool>, 2> summands;
  for (InstrId arg : root.args) {
    const Read *read =
        llvm::find_if(reads.all, [&](const Read &r) { return r.id == arg; });
    if (read == reads.all.end() || !read->isElementwise)
      return {};
    summands.emplace_back(read->array,
                          root.op == Opcode::Neg ||
                              (root.op == Opcode::Sub && !summands.empty()));
  }
  return summands;
}

void listTasks(RowSchedule &schedule, KernelMaps maps, DeviceOptions options) {
  DenseMap<Value, RowProduct> products;
  // A total is a value whose sums fit in registers. If it is only added into
  // another total, that is its parent, and the flag says whether it is negated.
  DenseSet<Value> totals;
  DenseMap<Value, std::pair<Value, bool>> parents;
  for (dag::MapOp map : maps) {
    if (auto product = matchRowProduct(map, options.gpu)) {
      products[map] = std::move(*product);
      if (2 * pairsOf(RowDomain::of(map)) <= options.gpu.maxSums)
        totals.insert(map);
      continue;
    }
    auto summands = summandsOf(map);
    if (!options.sharesSums || summands.empty() ||
        (summands.size() == 2 && summands[0].first == summands[1].first) ||
        !llvm::all_of(llvm::make_first_range(summands), [&](Value summand) {
          return totals.contains(summand) && summand.hasOneUse() &&
                 !schedule.results.contains(summand);
        }))
      continue;
    totals.insert(map);
    for (auto [summand, isNegated] : summands)
      parents[summand] = {map, isNegated};
  }
  // Point each summand at the root of its tree of additions.
  for (dag::MapOp map : llvm::reverse(maps))
    if (auto own = parents.find(map); own != parents.end())
      if (auto above = parents.find(own->second.first); above != parents.end())
        own->second = {above->second.first,
                       own->second.second != above->second.second};

  // If the sums would not fit the registers, the products whose left factors
  // are in memory anyway go by columns.
  DenseSet<Operation *> inside(maps.begin(), maps.end());
  int64_t sums = 0;
  for (Value total : totals)
    sums += parents.contains(total) ? 0 : 2 * pairsOf(RowDomain::of(total));
  for (dag::MapOp map : maps) {
    if (auto found = products.find(map); found != products.end()) {
      const RowProduct &product = found->second;
      if (!totals.contains(map) ||
          (sums > options.gpu.maxLiveSums && product.canGoByColumns &&
           !parents.contains(map) &&
           llvm::none_of(map.getInputs(), [&](Value input) {
             return inside.contains(input.getDefiningOp());
           }))) {
        schedule.producers[map] = &schedule.tasks.emplace_back(
            Task{Task::Columns, map, RowDomain::of(map), product});
        continue;
      }
      auto [total, isNegated] =
          parents.lookup_or(map, std::pair(Value(map), false));
      schedule.tasks.push_back(
          {Task::Accumulate, map, product.terms, product, total, isNegated});
    }
    if (!parents.contains(map))
      schedule.producers[map] = &schedule.tasks.emplace_back(
          Task{totals.contains(map) ? Task::Collect : Task::Map, map,
               RowDomain::of(map)});
  }
}

/// Returns the most threads for a row that it keeps busy. Threads past the
/// row's end may add 40% to the work, as the price of wider accesses to memory.
int64_t chooseLanes(const std::deque<Task> &tasks) {
  if (llvm::any_of(tasks,
                   [](const Task &task) { return task.product.has_value(); }))
    return productLanes;
  auto costWith = [&](int64_t lanes) {
    double cost = 0;
    for (const Task &task : tasks)
      cost +=
          scalar::Scopes(task.expr()).cost() *
          double(task.domain.outerSize() * task.domain.slots(lanes) * lanes);
    return cost;
  };
  int64_t lanes = warpSize;
  while (costWith(lanes) > 1.4 * costWith(1))
    lanes /= 2;
  return lanes;
}

void chooseUnrolling(Sweep &sweep, int64_t lanes) {
  if (sweep.has(Task::Collect))
    return;
  double cost = 0;
  for (const Task *task : sweep.tasks) {
    double copies = sweep.outer.empty() ? double(task->domain.outerSize()) : 1;
    cost += copies * double(countOperations(task->expr()));
    if (task->kind == Task::Accumulate)
      cost += copies * double(pairsOf(RowDomain::of(task->total)));
    if (task->kind == Task::Columns)
      cost += copies * double(task->product->terms.outerSize() *
                              task->product->terms.slots(lanes));
  }
  cost *= double(llvm::divideCeilSigned(sweep.inner, lanes));
  sweep.unrollsInner = cost <= maxUnrolledCost;
  sweep.unrollsOuter =
      cost * double(llvm::product_of(sweep.outer)) <= maxUnrolledCost;
}

/// Two steps become one instruction if they have the same right factor, as in
/// products with one matrix. A product that has no such partner is transposed,
/// since its own steps have the same left factor.
void chooseTransposed(std::deque<Task> &tasks) {
  // Fewer steps would not repay the shuffles that transpose the sums back.
  constexpr int64_t minSteps = 3;
  auto matrixOf = [](const Task &task) {
    Reads reads(task.product->right, task.map->getOperands(),
                dag::shapeOf(task.map->getResult(0)));
    return reads.all.empty() ? Value() : reads.all[0].array;
  };
  DenseMap<std::tuple<size_t, Value, int>, Task *> unpaired;
  for (Task &task : tasks)
    if (task.product) {
      Task *&waiting = unpaired[{task.sweep, matrixOf(task), task.kind}];
      waiting = waiting ? nullptr : &task;
    }
  for (Task *task : unpaired.values())
    if (task && (task->kind == Task::Columns || task->total == task->map)) {
      const RowDomain &terms = task->product->terms;
      task->isTransposed =
          terms.outerSize() * terms.slots(productLanes) >= minSteps;
    }
}

/// A read by one task of another task's value.
struct Dependence {
  Dependence(const Task &reader, const Read &read, Task &producer);

  Task *producer;
  /// Whether the reading thread computed the element itself.
  bool isPrivate;
  /// Whether the read's outer indices are the reader's own, and whether they
  /// are constants once the reader's are.
  bool isAligned, isKnown = true;
};

Dependence::Dependence(const Task &reader, const Read &read, Task &from)
    : producer(&from) {
  const RowDomain &own = reader.readingDomain(), &other = from.domain;
  auto axisOf = [](Dimension d) { return llvm::countr_zero(d.variable); };
  auto follows = [&](Dimension array, Dimension loop) {
    const Read::Axis &axis = read.axes[axisOf(array)];
    return axis.isPlain && axis.loops == loop.variable &&
           array.extent == loop.extent;
  };
  isPrivate = other.inner.extent == 1 || follows(other.inner, own.inner);
  isAligned = own.outerShape() == other.outerShape();
  const Instr &instr = reader.expr()[read.id];
  for (auto [k, array] : llvm::enumerate(other.outer)) {
    if (array.extent == 1)
      continue;
    isAligned = isAligned && follows(array, own.outer[k]);
    isKnown &= llvm::any_of(own.outer,
                            [&](Dimension d) { return follows(array, d); }) ||
               (instr.op == Opcode::At &&
                reader.expr()[instr.args[axisOf(array)]].op == Opcode::Const);
  }
}

class Scheduler {
public:
  Scheduler(RowSchedule &schedule, int64_t maxSums)
      : schedule(schedule), maxSums(maxSums) {
    for (const Task &task : schedule.tasks) {
      SmallVector<Dependence> &list = dependences[&task];
      if (task.kind != Task::Collect)
        for (const Read &read : task.reads().all)
          if (Task *producer = schedule.producers.lookup(read.array))
            list.emplace_back(task, read, *producer);
    }
  }

  void run() {
    chooseUnrolledShapes();
    formSweeps();
    for (const Task &task : schedule.tasks)
      for (const Dependence &dependence : dependences.at(&task))
        if (dependence.producer->sweep != task.sweep) {
          LocalMemory &memory = schedule.memory[dependence.producer->map];
          memory = std::max(memory, dependence.isPrivate ? LocalMemory::Private
                                                         : LocalMemory::Shared);
        }
  }

private:
  /// An inner extent and an outer shape.
  using LoopShape = std::pair<int64_t, Shape>;

  static LoopShape loopShapeOf(const Task &task) {
    return {task.domain.inner.extent, task.domain.outerShape()};
  }
  LoopShape sweepShapeOf(const Task &task) const {
    LoopShape shape = loopShapeOf(task);
    return unrolled.contains(shape) ? LoopShape{shape.first, {}} : shape;
  }

  static bool mayShareLoop(const Task &reader, const Dependence &dependence) {
    return dependence.producer->kind != Task::Collect &&
           reader.kind != Task::Columns && dependence.isPrivate &&
           dependence.producer->domain.inner.extent ==
               reader.domain.inner.extent;
  }

  /// Chooses the outer shapes to unroll, because that lets a task share a sweep
  /// with its reader. An example is the three components of a flux.
  void chooseUnrolledShapes() {
    for (const Task &task : schedule.tasks)
      for (const Dependence &dependence : dependences.at(&task))
        if (mayShareLoop(task, dependence) && dependence.isKnown &&
            !dependence.isAligned &&
            std::max(task.domain.outerSize(),
                     dependence.producer->domain.outerSize()) <= maxCopies)
          unrolled.insert(
              {loopShapeOf(task), loopShapeOf(*dependence.producer)});
  }

  bool sharesSweep(const Task &reader, const Dependence &dependence) const {
    LoopShape shape = sweepShapeOf(reader);
    return mayShareLoop(reader, dependence) &&
           shape == sweepShapeOf(*dependence.producer) &&
           (shape.second.empty() ? dependence.isKnown : dependence.isAligned);
  }

  /// Puts each task in as late a sweep as its readers allow.
  void formSweeps() {
    struct OpenSweep {
      SmallVector<Task *> tasks;
      DenseSet<Value> totals;
      int64_t sums = 0;
    };
    // The key has the number of sweeps that must follow, whether the sweep
    // collects sums, and the shape of its loops.
    std::map<std::tuple<int64_t, bool, LoopShape>, OpenSweep, std::greater<>>
        open;
    DenseMap<const Task *, int64_t> after;
    for (Task &task : llvm::reverse(schedule.tasks)) {
      int64_t level = after.lookup(&task);
      auto sweep = [&]() -> OpenSweep & {
        return open[{level, task.kind == Task::Collect, sweepShapeOf(task)}];
      };
      if (task.kind == Task::Accumulate) {
        const Task *total = schedule.producers.at(task.total);
        int64_t sums = 2 * pairsOf(total->domain);
        level = after.lookup(total) + 1;
        while (!sweep().totals.contains(task.total) &&
               sweep().sums + sums > maxSums)
          ++level;
        if (sweep().totals.insert(task.total).second)
          sweep().sums += sums;
      }
      sweep().tasks.push_back(&task);
      for (const Dependence &dependence : dependences.at(&task)) {
        int64_t &least = after[dependence.producer];
        least = std::max(least, level + !sharesSweep(task, dependence));
      }
    }
    for (auto &[key, sweep] : open) {
      const LoopShape &shape = std::get<LoopShape>(key);
      for (Task *task : sweep.tasks)
        task->sweep = schedule.sweeps.size();
      schedule.sweeps.push_back({shape.second,
                                 shape.first,
                                 {sweep.tasks.rbegin(), sweep.tasks.rend()}});
    }
  }

  RowSchedule &schedule;
  int64_t maxSums;
  DenseMap<const Task *, SmallVector<Dependence>> dependences;
  std::set<LoopShape> unrolled;
};

} // namespace

Reads Task::reads() const {
  return {expr(), map->getOperands(), dag::shapeOf(map->getResult(0))};
}

RowSchedule::RowSchedule(KernelMaps maps, DeviceOptions options)
    : results(findResults(maps)) {
  listTasks(*this, maps, options);
  lanes = chooseLanes(tasks);
  Scheduler(*this, options.gpu.maxSums).run();
  if (options.gpu.pairsProducts)
    chooseTransposed(tasks);
  assert(warpSize % lanes == 0 && "a row's threads lie in one warp");
  for (Sweep &sweep : sweeps)
    chooseUnrolling(sweep, lanes);
}

} // namespace dagplan::conversion
