#include "Sweeps.h"

#include "DeviceDraft.h"
#include "dagplan/Compiler/Scalar/Scopes.h"

#include <map>
#include <set>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// An outer shape up to this size may be written out.
constexpr int64_t maxCopies = 12;
/// A sweep is written out up to this cost. That keeps the private arrays that
/// it touches in registers, and has many loads in flight at once.
constexpr int64_t maxUnrolledCost = 1024;

/// The operands of a map that is just `a + b`, `a - b` or `-a`, each with
/// whether it is negated.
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

void listWorks(RowSchedule &schedule, Piece piece, DeviceOptions options) {
  DenseMap<Value, RowProduct> products;
  DenseSet<Value> totals;
  DenseMap<Value, std::pair<Value, bool>> parents;
  for (dag::MapOp map : piece) {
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
  for (dag::MapOp map : llvm::reverse(piece))
    if (auto own = parents.find(map); own != parents.end())
      if (auto above = parents.find(own->second.first); above != parents.end())
        own->second = {above->second.first,
                       own->second.second != above->second.second};

  // If the sums would not fit the registers, the products whose left factors
  // are in memory anyway go by columns.
  DenseSet<Operation *> inside(piece.begin(), piece.end());
  int64_t sums = 0;
  for (Value total : totals)
    sums += parents.contains(total) ? 0 : 2 * pairsOf(RowDomain::of(total));
  for (dag::MapOp map : piece) {
    if (auto found = products.find(map); found != products.end()) {
      const RowProduct &product = found->second;
      if (!totals.contains(map) ||
          (sums > options.gpu.maxLiveSums && product.canGoByColumns &&
           !parents.contains(map) &&
           llvm::none_of(map.getInputs(), [&](Value input) {
             return inside.contains(input.getDefiningOp());
           }))) {
        schedule.producers[map] = &schedule.works.emplace_back(
            Work{Work::Columns, map, RowDomain::of(map), product});
        continue;
      }
      auto [total, isNegated] =
          parents.lookup_or(map, std::pair(Value(map), false));
      schedule.works.push_back(
          {Work::Accumulate, map, product.terms, product, total, isNegated});
    }
    if (!parents.contains(map))
      schedule.producers[map] = &schedule.works.emplace_back(
          Work{totals.contains(map) ? Work::Collect : Work::Map, map,
               RowDomain::of(map)});
  }
}

/// As many as the rows keep busy.
int64_t chooseLanes(const std::deque<Work> &works) {
  if (llvm::any_of(works, [](const Work &w) { return w.product.has_value(); }))
    return productLanes;
  auto costWith = [&](int64_t lanes) {
    double cost = 0;
    for (const Work &work : works)
      cost +=
          scalar::Scopes(work.expr()).cost() *
          double(work.domain.outerSize() * work.domain.slots(lanes) * lanes);
    return cost;
  };
  int64_t lanes = warpSize;
  while (costWith(lanes) > 1.4 * costWith(1))
    lanes /= 2;
  return lanes;
}

void chooseUnrolling(Sweep &sweep, int64_t lanes) {
  if (sweep.has(Work::Collect))
    return;
  double cost = 0;
  for (const Work *work : sweep.works) {
    double copies = sweep.outer.empty() ? double(work->domain.outerSize()) : 1;
    cost += copies * double(countOperations(work->expr()));
    if (work->kind == Work::Accumulate)
      cost += copies * double(pairsOf(RowDomain::of(work->total)));
    if (work->kind == Work::Columns)
      cost += copies * double(work->product->terms.outerSize() *
                              work->product->terms.slots(lanes));
  }
  cost *= double(llvm::divideCeilSigned(sweep.inner, lanes));
  sweep.unrollsInner = cost <= maxUnrolledCost;
  sweep.unrollsOuter =
      cost * double(llvm::product_of(sweep.outer)) <= maxUnrolledCost;
}

/// A read of one work by another.
struct Link {
  Link(const Work &reader, const Read &read, Work &producer);

  Work *producer;
  /// The reading thread computed the element itself.
  bool isPrivate;
  /// The outer indices are the reader's own, or are known once those are.
  bool isAligned, isKnown = true;
};

Link::Link(const Work &reader, const Read &read, Work &from) : producer(&from) {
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
    for (const Work &work : schedule.works) {
      SmallVector<Link> &list = links[&work];
      if (work.kind != Work::Collect)
        for (const Read &read : work.reads().all)
          if (Work *producer = schedule.producers.lookup(read.array))
            list.emplace_back(work, read, *producer);
    }
  }

  void run() {
    chooseWrittenOut();
    formSweeps();
    for (const Work &work : schedule.works)
      for (const Link &link : links.at(&work))
        if (link.producer->sweep != work.sweep) {
          Keeping &keeping = schedule.keeping[link.producer->map];
          keeping = std::max(keeping, link.isPrivate ? Keeping::Private
                                                     : Keeping::Shared);
        }
  }

private:
  /// An inner extent and an outer shape.
  using Form = std::pair<int64_t, Shape>;

  static Form formOf(const Work &work) {
    return {work.domain.inner.extent, work.domain.outerShape()};
  }
  Form sweepFormOf(const Work &work) const {
    Form form = formOf(work);
    return writtenOut.contains(form) ? Form{form.first, {}} : form;
  }

  static bool mayShareLoop(const Work &reader, const Link &link) {
    return link.producer->kind != Work::Collect &&
           reader.kind != Work::Columns && link.isPrivate &&
           link.producer->domain.inner.extent == reader.domain.inner.extent;
  }

  /// As the three components of a flux are, to join the loop of its parts.
  void chooseWrittenOut() {
    for (const Work &work : schedule.works)
      for (const Link &link : links.at(&work))
        if (mayShareLoop(work, link) && link.isKnown && !link.isAligned &&
            std::max(work.domain.outerSize(),
                     link.producer->domain.outerSize()) <= maxCopies)
          writtenOut.insert({formOf(work), formOf(*link.producer)});
  }

  bool sharesSweep(const Work &reader, const Link &link) const {
    Form form = sweepFormOf(reader);
    return mayShareLoop(reader, link) && form == sweepFormOf(*link.producer) &&
           (form.second.empty() ? link.isKnown : link.isAligned);
  }

  /// Each work runs as late as its readers allow.
  void formSweeps() {
    struct Open {
      SmallVector<Work *> works;
      DenseSet<Value> totals;
      int64_t sums = 0;
    };
    // By the levels that follow it, whether it collects, and its form.
    std::map<std::tuple<int64_t, bool, Form>, Open, std::greater<>> open;
    DenseMap<const Work *, int64_t> after;
    for (Work &work : llvm::reverse(schedule.works)) {
      int64_t level = after.lookup(&work);
      auto sweep = [&]() -> Open & {
        return open[{level, work.kind == Work::Collect, sweepFormOf(work)}];
      };
      if (work.kind == Work::Accumulate) {
        const Work *total = schedule.producers.at(work.total);
        int64_t sums = 2 * pairsOf(total->domain);
        level = after.lookup(total) + 1;
        while (!sweep().totals.contains(work.total) &&
               sweep().sums + sums > maxSums)
          ++level;
        if (sweep().totals.insert(work.total).second)
          sweep().sums += sums;
      }
      sweep().works.push_back(&work);
      for (const Link &link : links.at(&work)) {
        int64_t &least = after[link.producer];
        least = std::max(least, level + !sharesSweep(work, link));
      }
    }
    for (auto &[key, sweep] : open) {
      const Form &form = std::get<Form>(key);
      for (Work *work : sweep.works)
        work->sweep = schedule.sweeps.size();
      schedule.sweeps.push_back({form.second,
                                 form.first,
                                 {sweep.works.rbegin(), sweep.works.rend()}});
    }
  }

  RowSchedule &schedule;
  int64_t maxSums;
  DenseMap<const Work *, SmallVector<Link>> links;
  std::set<Form> writtenOut;
};

} // namespace

Reads Work::reads() const {
  return {expr(), map->getOperands(), dag::shapeOf(map->getResult(0))};
}

RowSchedule::RowSchedule(Piece piece, DeviceOptions options)
    : results(findResults(piece)) {
  listWorks(*this, piece, options);
  lanes = chooseLanes(works);
  Scheduler(*this, options.gpu.maxSums).run();
  for (Sweep &sweep : sweeps)
    chooseUnrolling(sweep, lanes);
}

} // namespace dagplan::conversion
