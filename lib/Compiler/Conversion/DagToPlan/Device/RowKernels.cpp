// Lowers a RowSchedule to a GPU kernel, in which a few threads take each row
// through all the sweeps.

#include "LocalArrays.h"

#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// One point of a domain, for one thread.
struct Point {
  Indices outer;
  /// The indices `outer`, flattened to one number.
  InstrId position;
  /// The thread's slot, and its position along the inner axis.
  InstrId slot, inner;
  /// This is false where the thread only repeats a position, past the row's
  /// end.
  InstrId isNew;
};

/// Returns the first of the array's axes whose index may differ from row to
/// row, or 0 if there is none.
int64_t axisMovingWith(const Read &read, int64_t rowAxis) {
  for (auto [k, axis] : llvm::enumerate(read.axes))
    if (axis.loops & dag::axisBit(rowAxis))
      return int64_t(k);
  return 0;
}

class RowKernel {
public:
  RowKernel(KernelMaps maps, Buffers &buffers, DeviceOptions options)
      : maps(maps), buffers(buffers), schedule(maps, options),
        lanes(schedule.lanes),
        kernel(options.gpu,
               dag::shapeOf(maps[0]->getResult(0))[rowAxisOf(maps[0])], lanes),
        expr(kernel.nest()), locals(schedule, kernel) {}

  std::optional<int64_t> lower() {
    for (const Sweep &sweep : schedule.sweeps)
      if (!sweep.tasks.empty())
        lower(sweep);
    if (kernel.allocateShared() > format::maxSharedBytes ||
        kernel.peakPrivateBytes() > kernel.gpu.maxPrivateBytes)
      return std::nullopt;
    kernel.prefetchRows();
    return kernel.finish(maps, buffers);
  }

private:
  /// Returns the counter of a new loop, or all its values if it is unrolled.
  SmallVector<InstrId> count(int64_t trips, bool isUnrolled) {
    if (!isUnrolled)
      return {kernel.loop(trips)};
    return llvm::map_to_vector(llvm::seq(trips),
                               [&](int64_t k) { return expr.integer(k); });
  }

  /// Returns how many slots one iteration computes. A product that goes by
  /// columns gives a pair of them, or two pairs if it is transposed.
  static int64_t strideOf(const Sweep &sweep) {
    if (!sweep.has(Task::Columns))
      return 1;
    bool isWide = sweep.inner > 2 * productLanes &&
                  llvm::all_of(sweep.tasks, [](const Task *task) {
                    return task->kind != Task::Columns || task->isTransposed;
                  });
    return isWide ? 4 : 2;
  }

  /// Returns the same for a task's product, or 1 unless it goes by columns.
  int64_t strideOf(const Task &task) const {
    return task.kind == Task::Columns ? strideOf(schedule.sweeps[task.sweep])
                                      : 1;
  }

  void lower(const Sweep &sweep) {
    startSums(sweep);
    int64_t slots = llvm::divideCeilSigned(sweep.inner, lanes);
    int64_t stride = strideOf(sweep);
    auto outers = count(llvm::product_of(sweep.outer), sweep.unrollsOuter);
    auto iterations =
        count(llvm::divideCeilSigned(slots, stride), sweep.unrollsInner);
    for (InstrId outer : outers)
      for (InstrId iteration : iterations) {
        if (stride > 1)
          multiplyColumns(sweep, outer, iteration);
        for (int64_t half = 0; half < stride; ++half) {
          InstrId slot = expr.scaleAdd(iteration, stride, expr.integer(half));
          if (expr.rangeOf(slot).lo < slots)
            lowerSlot(sweep, outer, slot, half);
        }
      }
    kernel.closeSweep();
    for (const Task *task : sweep.tasks)
      if (task->kind == Task::Accumulate)
        transposeBack(*task, task->total, pairsOf(RowDomain::of(task->total)));
    kernel.closeSweep();
  }

  /// Returns how many of the `pairs` of sums that a task adds to at once are
  /// transposed. An odd one would gain nothing.
  static int64_t countTransposed(const Task &task, int64_t pairs) {
    return task.isTransposed ? pairs - pairs % 2 : 0;
  }

  void transposeBack(const Task &task, Value total, int64_t pairs) {
    for (int64_t pair = 0; pair < countTransposed(task, pairs); ++pair)
      kernel.transpose(kernel.at(sums.at(total), expr.integer(2 * pair)));
  }

  /// Returns the outer positions at which a task runs in one iteration of its
  /// sweep.
  SmallVector<InstrId> positionsOf(const Task &task, const Sweep &sweep,
                                   InstrId outer) {
    return sweep.outer.empty() ? count(task.domain.outerSize(), true)
                               : SmallVector<InstrId>{outer};
  }

  /// A thread past the end of the row repeats its last position.
  Point pointAt(const RowDomain &domain, InstrId position, InstrId slot) {
    int64_t extent = domain.inner.extent;
    InstrId last = expr.binaryWith(Opcode::Min, slot, domain.slots(lanes) - 1);
    return {
        Indices(
            ArrayRef<InstrId>(expr.unflatten(position, domain.outerShape()))),
        position, last,
        expr.binaryWith(Opcode::Min, expr.scaleAdd(last, lanes, kernel.lane()),
                        extent - 1),
        expr.binaryWith(Opcode::Lt, expr.scaleAdd(slot, lanes, kernel.lane()),
                        extent)};
  }

  void lowerSlot(const Sweep &sweep, InstrId outer, InstrId slot,
                 int64_t half) {
    inRegisters.clear();
    for (const Task *task : sweep.tasks)
      for (InstrId position : positionsOf(*task, sweep, outer)) {
        Point point = pointAt(task->domain, position, slot);
        if (task->kind == Task::Accumulate)
          accumulate(*task, point, slot != point.slot);
        else
          define(*task, point, half);
      }
    flushSteps();
  }

  /// Emits the collected steps, sorted by right factor, because two neighbours
  /// with the same one can become one instruction.
  void flushSteps() {
    llvm::sort(steps);
    for (auto [right, order, at, left] : steps)
      kernel.multiply(at, left, right);
    steps.clear();
  }

  DeviceKernelBuilder::Local createSums(int64_t count) {
    DeviceKernelBuilder::Local local =
        kernel.createLocal(DType::Float64, count, /*isShared=*/false);
    for (int64_t k = 0; k < count; ++k)
      kernel.store(kernel.at(local, expr.integer(k)),
                   expr.integer(0, DType::Float64));
    return local;
  }

  void startSums(const Sweep &sweep) {
    for (const Task *task : sweep.tasks)
      if (task->kind == Task::Accumulate && !sums.contains(task->total))
        sums.insert(
            {task->total, createSums(2 * pairsOf(RowDomain::of(task->total)))});
    kernel.closeSweep();
  }

  Bindings bindingsAt(const Task &task, const RowDomain &domain,
                      const Point &point) {
    Bindings bindings;
    bindings.bind(dag::axisBit(rowAxisOf(task.map)), kernel.row());
    bindings.bind(domain, point.outer, point.inner);
    return bindings;
  }

  void define(const Task &task, const Point &point, int64_t half) {
    Value array = task.map->getResult(0);
    Bindings bindings = bindingsAt(task, task.domain, point);
    InstrId value = 0;
    if (task.kind == Task::Collect)
      value = kernel.at(
          sums.at(array),
          expr.scaleAdd(point.position, task.domain.slots(lanes), point.slot));
    else if (task.kind == Task::Columns)
      value = kernel.at(
          sums.at(array),
          expr.integer(strideOf(task) * std::ssize(inRegisters[array]) + half));
    else
      value = evaluate(task, task.expr(), bindings, point.slot);
    inRegisters[array].push_back(value);
    Indices indices = bindings.indices(expr, dag::shapeOf(array).size());
    if (schedule.memory.contains(array))
      kernel.store(locals.at(array, indices, point.slot), value);
    if (schedule.results.contains(array))
      kernel.store(kernel.written(buffers.dense(array),
                                  kernel.offsetOf(indices, dag::shapeOf(array),
                                                  rowAxisOf(task.map)),
                                  rowAxisOf(task.map)),
                   value);
  }

  /// Adds the terms at `point` to the `pair` of sums that is kept at `offset`,
  /// among `pairs` of them. Both factors of a repeated term are made zero,
  /// since either may be infinite.
  void addStep(const Task &task, const Point &point, bool mayRepeatSlot,
               InstrId pair, Value total, int64_t offset, int64_t pairs) {
    auto masked = [&](InstrId value) {
      return expr.select(point.isNew, value, expr.integer(0, DType::Float64));
    };
    Bindings bindings = bindingsAt(task, task.product->terms, point);
    InstrId left = evaluate(task, task.expr(), bindings, point.slot);
    if (task.isNegated)
      left = expr.make(Opcode::Neg, DType::Float64, left);
    Value packed = packedFactors.of(task.map, *task.product, strideOf(task));
    InstrId right = 0;
    if (packed) {
      right = kernel.read(
          packed,
          expr.flatten({point.position, point.slot, pair, kernel.laneInWarp()},
                       dag::shapeOf(packed)),
          std::nullopt);
    } else {
      RowDomain result = RowDomain::of(total);
      Fragment fragment(expr, result, strideOf(task), kernel.laneInWarp(), pair,
                        point.slot);
      bindings.bind(result, fragment.outer, fragment.inner);
      right = evaluate(task, task.product->right, bindings, point.slot);
    }
    left = masked(left);
    right = packed && !mayRepeatSlot ? right : masked(right);
    // The transpose of a factor is spread over the threads as the other is.
    if (offset < 2 * countTransposed(task, pairs))
      std::swap(left, right);
    steps.emplace_back(right, steps.size(),
                       kernel.at(sums.at(total), expr.integer(offset)), left);
  }

  void accumulate(const Task &task, const Point &point, bool mayRepeatSlot) {
    int64_t pairs = pairsOf(RowDomain::of(task.total));
    for (int64_t pair = 0; pair < pairs; ++pair)
      addStep(task, point, mayRepeatSlot, expr.integer(pair), task.total,
              2 * pair, pairs);
  }

  /// Computes an iteration's pairs of columns of each product. The products
  /// advance term by term together, so that they share their factors.
  void multiplyColumns(const Sweep &sweep, InstrId outer, InstrId iteration) {
    int64_t stride = strideOf(sweep);
    auto pairsAtOnce = [&](const Task *task) {
      return std::ssize(positionsOf(*task, sweep, outer)) * stride / 2;
    };
    inRegisters.clear();
    auto tasks = llvm::filter_to_vector(sweep.tasks, [](const Task *task) {
      return task->kind == Task::Columns;
    });
    for (const Task *task : tasks)
      sums.insert_or_assign(task->map->getResult(0),
                            createSums(2 * pairsAtOnce(task)));
    for (int64_t step = 0;; ++step) {
      for (const Task *task : tasks) {
        const RowDomain &terms = task->product->terms;
        int64_t slots = terms.slots(lanes);
        if (step >= terms.outerSize() * slots)
          continue;
        Point point = pointAt(terms, expr.integer(step / slots),
                              expr.integer(step % slots));
        int64_t iterations =
            llvm::divideCeilSigned(task->domain.slots(lanes), stride);
        int64_t offset = 0;
        for (InstrId position : positionsOf(*task, sweep, outer))
          for (int64_t k = 0; k < stride / 2; ++k, offset += 2)
            addStep(
                *task, point, /*mayRepeatSlot=*/false,
                expr.scaleAdd(expr.scaleAdd(position, iterations, iteration),
                              stride / 2, expr.integer(k)),
                task->map->getResult(0), offset, pairsAtOnce(task));
      }
      if (steps.empty())
        break;
      flushSteps();
    }
    for (const Task *task : tasks)
      transposeBack(*task, task->map->getResult(0), pairsAtOnce(task));
  }

  InstrId evaluate(const Task &task, const Expr &body, const Bindings &bindings,
                   InstrId slot) {
    Value own = task.map->getResult(0);
    Reads reads(body, task.map->getOperands(), dag::shapeOf(own));
    const Read *nextRead = reads.all.begin();
    Indices indices = bindings.indices(expr, dag::shapeOf(own).size());
    auto translate = [&](const Instr &instr) -> std::optional<InstrId> {
      if (std::optional<InstrId> bound = bindings.lookup(instr))
        return bound;
      if (!scalar::isRead(instr))
        return kernel.literal(instr);
      const Read &read = *nextRead++;
      ArrayRef<int64_t> shape = dag::shapeOf(read.array);
      Indices at = indicesOfRead(expr, instr, shape, indices);
      if (auto found = inRegisters.find(read.array); found != inRegisters.end())
        return found
            ->second[found->second.size() == 1
                         ? 0
                         : expr[locals.outerPosition(read.array, at)].imm];
      if (schedule.producers.contains(read.array))
        return locals.at(read.array, at, slot);
      return kernel.read(
          buffers.dense(read.array),
          kernel.offsetOf(at, shape, axisMovingWith(read, rowAxisOf(task.map))),
          read.followsRows(rowAxisOf(task.map)));
    };
    return expr.import(body, translate)[body.results.front()];
  }

  KernelMaps maps;
  Buffers &buffers;
  RowSchedule schedule;
  int64_t lanes;
  DeviceKernelBuilder kernel;
  scalar::Simplifier &expr;
  LocalArrays locals;
  PackedFactors packedFactors{buffers};
  DenseMap<Value, DeviceKernelBuilder::Local> sums;
  /// The values that the current iteration has computed, for each outer
  /// position.
  DenseMap<Value, SmallVector<InstrId, 1>> inRegisters;
  /// The current iteration's steps of products. Each has a right factor, its
  /// order of arrival, the address of its sums, and a left factor.
  SmallVector<std::tuple<InstrId, size_t, InstrId, InstrId>> steps;
};

} // namespace

std::optional<int64_t> lowerByRows(KernelMaps maps, Buffers &buffers,
                                   DeviceOptions options) {
  return RowKernel(maps, buffers, options).lower();
}

} // namespace dagplan::conversion
