#include "KeptValues.h"

#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// One point of a domain, for one thread.
struct Point {
  Indices outer;
  /// `outer` as one number.
  InstrId position;
  /// The thread's count of positions along the inner axis, and the position.
  InstrId slot, inner;
  /// False where the thread only repeats a position.
  InstrId isNew;
};

class RowKernel {
public:
  RowKernel(Piece piece, Buffers &buffers, DeviceOptions options)
      : piece(piece), buffers(buffers), schedule(piece, options),
        lanes(schedule.lanes),
        kernel(options.gpu,
               dag::shapeOf(
                   piece[0]->getResult(0))[rowAxisOf(piece[0]->getResult(0))],
               lanes),
        expr(kernel.sweep()), kept(schedule, kernel) {}

  LogicalResult lower() {
    for (const Sweep &sweep : schedule.sweeps)
      if (!sweep.works.empty())
        lower(sweep);
    if (kernel.allocateShared() > format::maxSharedBytes ||
        kernel.peakPrivateBytes() > kernel.gpu.maxPrivateBytes)
      return failure();
    kernel.prefetchRows();
    kernel.finish(piece, buffers);
    return success();
  }

private:
  SmallVector<InstrId> count(int64_t trips, bool isUnrolled) {
    if (!isUnrolled)
      return {kernel.loop(trips)};
    return llvm::map_to_vector(llvm::seq(trips),
                               [&](int64_t k) { return expr.integer(k); });
  }

  void lower(const Sweep &sweep) {
    startSums(sweep);
    int64_t slots = llvm::divideCeilSigned(sweep.inner, lanes);
    int64_t stride = sweep.has(Work::Columns) ? 2 : 1;
    auto outers = count(llvm::product_of(sweep.outer), sweep.unrollsOuter);
    auto turns =
        count(llvm::divideCeilSigned(slots, stride), sweep.unrollsInner);
    for (InstrId outer : outers)
      for (InstrId turn : turns) {
        if (stride == 2)
          multiplyColumns(sweep, outer, turn);
        for (int64_t half = 0; half < stride; ++half) {
          InstrId slot = expr.scaleAdd(turn, stride, expr.integer(half));
          if (expr.rangeOf(slot).lo < slots)
            lowerSlot(sweep, outer, slot, half);
        }
      }
    kernel.closeSweep();
  }

  /// The outer positions at which a work is done in one turn of its sweep.
  SmallVector<InstrId> positionsOf(const Work &work, const Sweep &sweep,
                                   InstrId outer) {
    return sweep.outer.empty() ? count(work.domain.outerSize(), true)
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
    for (const Work *work : sweep.works)
      for (InstrId position : positionsOf(*work, sweep, outer)) {
        Point point = pointAt(work->domain, position, slot);
        if (work->kind == Work::Accumulate)
          accumulate(*work, point, slot != point.slot);
        else
          define(*work, point, half);
      }
    flushSteps();
  }

  /// Steps with the same right factor can be one instruction.
  void flushSteps() {
    llvm::sort(steps);
    for (auto [right, order, at, left] : steps)
      kernel.multiply(at, left, right);
    steps.clear();
  }

  DeviceDraft::Local createSums(int64_t count) {
    DeviceDraft::Local local =
        kernel.createLocal(DType::Float64, count, /*isShared=*/false);
    for (int64_t k = 0; k < count; ++k)
      kernel.store(kernel.at(local, expr.integer(k)),
                   expr.integer(0, DType::Float64));
    return local;
  }

  void startSums(const Sweep &sweep) {
    for (const Work *work : sweep.works)
      if (work->kind == Work::Accumulate && !sums.contains(work->total))
        sums.insert(
            {work->total, createSums(2 * pairsOf(RowDomain::of(work->total)))});
    kernel.closeSweep();
  }

  Bindings bindingsAt(const Work &work, const RowDomain &domain,
                      const Point &point) {
    Bindings bindings;
    bindings.bind(dag::axisBit(rowAxisOf(work.map->getResult(0))),
                  kernel.row());
    bindings.bind(domain, point.outer, point.inner);
    return bindings;
  }

  void define(const Work &work, const Point &point, int64_t half) {
    Value array = work.map->getResult(0);
    Bindings bindings = bindingsAt(work, work.domain, point);
    InstrId value = 0;
    if (work.kind == Work::Collect)
      value = kernel.at(
          sums.at(array),
          expr.scaleAdd(point.position, work.domain.slots(lanes), point.slot));
    else if (work.kind == Work::Columns)
      value =
          kernel.at(sums.at(array),
                    expr.integer(2 * std::ssize(inRegisters[array]) + half));
    else
      value = evaluate(work, work.expr(), bindings, point.slot);
    inRegisters[array].push_back(value);
    Indices indices = bindings.indices(expr, dag::shapeOf(array).size());
    if (schedule.keeping.contains(array))
      kernel.store(kept.at(array, indices, point.slot), value);
    if (schedule.results.contains(array))
      kernel.store(kernel.written(buffers.dense(array),
                                  expr.flatten(indices, dag::shapeOf(array)),
                                  rowAxisOf(array)),
                   value);
  }

  /// Adds the terms at `point` to the `pair` of sums that is kept at `offset`.
  /// Both factors of a repeated term are zeros, since either may be infinite.
  void addStep(const Work &work, const Point &point, bool mayRepeatSlot,
               InstrId pair, Value total, int64_t offset) {
    auto masked = [&](InstrId value) {
      return expr.select(point.isNew, value, expr.integer(0, DType::Float64));
    };
    Bindings bindings = bindingsAt(work, work.product->terms, point);
    InstrId left = evaluate(work, work.expr(), bindings, point.slot);
    if (work.isNegated)
      left = expr.make(Opcode::Neg, DType::Float64, left);
    Value packed =
        packedFactors.of(work.map, *work.product, work.kind == Work::Columns);
    InstrId right = 0;
    if (packed) {
      right = kernel.read(
          packed,
          expr.flatten({point.position, point.slot, pair, kernel.laneInWarp()},
                       dag::shapeOf(packed)),
          std::nullopt);
    } else {
      RowDomain result = RowDomain::of(total);
      Fragment fragment(expr, result, work.kind == Work::Columns,
                        kernel.laneInWarp(), pair, point.slot);
      bindings.bind(result, fragment.outer, fragment.inner);
      right = evaluate(work, work.product->right, bindings, point.slot);
    }
    steps.emplace_back(
        packed && !mayRepeatSlot ? right : masked(right), steps.size(),
        kernel.at(sums.at(total), expr.integer(offset)), masked(left));
  }

  void accumulate(const Work &work, const Point &point, bool mayRepeatSlot) {
    for (int64_t pair = 0; pair < pairsOf(RowDomain::of(work.total)); ++pair)
      addStep(work, point, mayRepeatSlot, expr.integer(pair), work.total,
              2 * pair);
  }

  /// Term by term for all products together, so that they share their factors.
  void multiplyColumns(const Sweep &sweep, InstrId outer, InstrId turn) {
    inRegisters.clear();
    auto works = llvm::filter_to_vector(sweep.works, [](const Work *work) {
      return work->kind == Work::Columns;
    });
    for (const Work *work : works)
      sums.insert_or_assign(
          work->map->getResult(0),
          createSums(2 * std::ssize(positionsOf(*work, sweep, outer))));
    for (int64_t step = 0;; ++step) {
      for (const Work *work : works) {
        const RowDomain &terms = work->product->terms;
        int64_t slots = terms.slots(lanes);
        if (step >= terms.outerSize() * slots)
          continue;
        Point point = pointAt(terms, expr.integer(step / slots),
                              expr.integer(step % slots));
        int64_t pairs = llvm::divideCeilSigned(work->domain.slots(lanes), 2);
        for (auto [k, position] :
             llvm::enumerate(positionsOf(*work, sweep, outer)))
          addStep(*work, point, /*mayRepeatSlot=*/false,
                  expr.scaleAdd(position, pairs, turn), work->map->getResult(0),
                  2 * int64_t(k));
      }
      if (steps.empty())
        return;
      flushSteps();
    }
  }

  InstrId evaluate(const Work &work, const Expr &body, const Bindings &bindings,
                   InstrId slot) {
    Value own = work.map->getResult(0);
    Reads reads(body, work.map->getOperands(), dag::shapeOf(own));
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
                         : expr[kept.outerPosition(read.array, at)].imm];
      if (schedule.producers.contains(read.array))
        return kept.at(read.array, at, slot);
      return kernel.read(buffers.dense(read.array), expr.flatten(at, shape),
                         read.followsRows(rowAxisOf(own)));
    };
    return expr.import(body, translate)[body.results.front()];
  }

  Piece piece;
  Buffers &buffers;
  RowSchedule schedule;
  int64_t lanes;
  DeviceDraft kernel;
  scalar::Simplifier &expr;
  KeptValues kept;
  PackedFactors packedFactors{buffers};
  DenseMap<Value, DeviceDraft::Local> sums;
  /// What the open turn has computed, for each outer position.
  DenseMap<Value, SmallVector<InstrId, 1>> inRegisters;
  /// The open turn's steps of products: right factor, order, sums, left factor.
  SmallVector<std::tuple<InstrId, size_t, InstrId, InstrId>> steps;
};

} // namespace

LogicalResult lowerByRows(Piece piece, Buffers &buffers,
                          DeviceOptions options) {
  return RowKernel(piece, buffers, options).lower();
}

} // namespace dagplan::conversion
