// Emits the loop nests of a CPU kernel. It decides in which loop and in which
// order each instruction is computed.

#include "Compiler/Target/LLVM/EmitterSupport.h"
#include "GuardedArms.h"
#include "ListScheduler.h"
#include "LoopFission.h"
#include "NestValues.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace dagplan::dag;

namespace dagplan::codegen {
namespace {

using Values = KernelFunction::Values;

/// Each guarded Select, and each store that is shuffled with others, takes
/// about as long as this many additions.
constexpr int64_t batchedCost = 8;

/// Emits one nest in its final form: equal values are shared, and each is
/// hoisted out of the loops that it does not depend on. LLVM's optimiser would
/// find nothing to add, so it is not run.
class NestEmitter {
public:
  NestEmitter(KernelFunction &function, plan::LoopKernelAttr kernel,
              plan::NestAttr nest)
      : function(function), builder(function.builder),
        operations(builder, function.machine.hasFma), kernel(kernel),
        values(function, operations, kernel, nest), loops(nest.getLoops()) {
    for (auto [id, instr] : enumerate(expr.instrs)) {
      int chain = 0, calls = 0;
      for (InstrId arg : instr.args) {
        chain = std::max(chain, depths[arg]);
        calls = std::max(calls, callDepths[arg]);
      }
      callDepths.push_back(calls + values.isLongRoutine(id));
      if (values.isLongRoutine(id))
        callsOf[{int(instr.op), callDepths[id]}].push_back(id);
      depths.push_back(chain + (instr.op == Opcode::Reduce));
      if (instr.op == Opcode::Reduce)
        reductionsOver[instr.args[0]].push_back(id);
      if (arms.guardOf(id))
        selectsOn[instr.args[0]].push_back(id);
      if (values.isGather(instr))
        gathersAt[SplitOffset(expr, instr).base].push_back(id);
    }
  }

  void run() {
    if (std::ssize(kernel.getBuffers()) <= NestValues::maxHoisted)
      for (int64_t buffer = 0; buffer < std::ssize(kernel.getBuffers());
           ++buffer)
        values.pointer(buffer);
    emitLoop(0);
  }

private:
  /// Counts `cost` vector operations, and emits a burst of prefetches whenever
  /// memory has had the time to deliver a few cache lines.
  void prefetchAfter(int64_t cost) {
    constexpr int64_t linesPerBurst = 8;
    costSincePrefetch += cost;
    if (costSincePrefetch * function.machine.vectorBytes <
        linesPerBurst * function.machine.costs.arithmeticBytesPerLine)
      return;
    costSincePrefetch = 0;
    function.prefetchBurst();
  }

  /// Prefetches for the reads of the open reduction. If its vectors are
  /// neighbouring results, it goes down a column, and the next columns are due
  /// when it has ended. Otherwise it goes along memory, where the hardware
  /// keeps enough lines in flight unless there is only one stream.
  void prefetchTerms() {
    constexpr int64_t nextColumns = 512, alongMemory = 4096;
    bool isDownColumn = values.isVarying(expr.results.back());
    auto streams = filter_to_vector(insideLoop, [&](InstrId id) {
      return values.isStream(expr[id]) && values.isDefined(id);
    });
    if (std::ssize(streams) <= (isDownColumn ? 8 : 1))
      for (InstrId id : streams)
        values.prefetchAhead(expr[id],
                             isDownColumn ? nextColumns : alongMemory);
  }

  bool isLoop(const Instr &instr) const {
    return instr.op == Opcode::Reduce && !values.isLinear(instr.args[0]);
  }

  /// Returns the reductions that can share a loop with `id`. They have the same
  /// depth, so none depends on another.
  SmallVector<InstrId> siblingsOf(InstrId id) const {
    SmallVector<InstrId> siblings;
    for (InstrId other : reductionsOver.at(expr[id].args[0]))
      if (depths[other] == depths[id] && !values.isDefined(other) &&
          (other == id ||
           (scopes.loopsOf(other) == scopes.loopsOf(id) &&
            arms.areTogether(other, id) &&
            (scopes.levelOf(id) < 0 || is_contained(insideLoop, other)))))
        siblings.push_back(other);
    return siblings;
  }

  scalar::Scopes::Body bodyOf(ArrayRef<InstrId> reductions) const {
    return scopes.bodyOf(expr[reductions[0]].args[0],
                         map_to_vector(reductions, [&](InstrId id) {
                           return expr[id].args[1];
                         }));
  }

  /// Returns whether the body of each reduction is just another reduction of
  /// the same kind, and all of those run over one variable. The inner loop can
  /// then carry the outer loop's sums.
  bool areChained(ArrayRef<InstrId> reductions,
                  ArrayRef<InstrId> bodies) const {
    return all_of(zip_equal(reductions, bodies), [&](auto pair) {
      auto [outer, inner] = pair;
      return isLoop(expr[inner]) && expr[inner].imm == expr[outer].imm &&
             expr[inner].args[0] == expr[bodies[0]].args[0] &&
             scopes.levelOf(inner) == expr[expr[outer].args[0]].imm &&
             depths[inner] == depths[bodies[0]];
    });
  }

  /// A reduction's loop keeps the addresses of its few buffers in registers,
  /// however many the kernel has.
  void hoistPointers(ArrayRef<InstrId> body) {
    SmallSetVector<int64_t, 8> buffers;
    for (InstrId id : body)
      if (expr[id].op == Opcode::At)
        buffers.insert(expr[id].imm);
    if (std::ssize(buffers) <= NestValues::maxHoisted)
      for (int64_t buffer : buffers)
        values.pointer(buffer);
  }

  // NOLINTBEGIN(misc-no-recursion): as deep as the loops are nested.
  Number addTerm(InstrId reduction, Number sum) {
    auto emitted = [&](InstrId id) {
      require(id);
      return values.valueAs(values.isVarying(reduction), id);
    };
    const Instr &reduce = expr[reduction];
    if (!scalar::sumsProducts(expr, reduce))
      return operations.apply(Opcode(reduce.imm), reduce.type, reduce.type,
                              {sum, emitted(reduce.args[1])});
    ArrayRef<InstrId> factors = expr[reduce.args[1]].args;
    Number first = emitted(factors[0]);
    return operations.multiplyAdd(first, emitted(factors[1]), sum);
  }

  void accumulate(ArrayRef<InstrId> reductions, SmallVector<Number> &sums) {
    InstrId var = expr[reductions[0]].args[0];
    auto bodies =
        map_to_vector(reductions, [&](InstrId id) { return expr[id].args[1]; });
    hoistPointers(bodyOf(reductions).inside);
    // A prefetch in each iteration would take more time than a short loop can
    // spare.
    constexpr int64_t maxShortTrips = 32;
    bool isShort =
        scalar::constantExtent(expr, var).value_or(INT64_MAX) <= maxShortTrips;
    bool isChain = areChained(reductions, bodies);
    auto iteration = [&](Value *counter, const Values &carried) {
      return values.inScope([&] {
        values.define(var, {counter});
        assignFlattened(sums, carried);
        SaveAndRestore scope(insideLoop, bodyOf(reductions).inside);
        if (isChain) {
          for (InstrId id : bodyOf(bodies).outside)
            require(id);
          accumulate(bodies, sums);
          return flatten(sums);
        }
        for (auto [id, sum] : zip_equal(reductions, sums))
          sum = addTerm(id, sum);
        prefetchTerms();
        if (!isShort)
          function.prefetchNext();
        return flatten(sums);
      });
    };
    assignFlattened(sums, function.loop(values.valueOf(expr[var].args[0]).real,
                                        values.valueOf(expr[var].args[1]).real,
                                        flatten(sums), iteration));
    if (isShort && !isChain)
      function.prefetchBurst();
  }

  void emitReductions(InstrId first) {
    SmallVector<InstrId> reductions = siblingsOf(first);
    for (InstrId id : bodyOf(reductions).outside)
      require(id);
    auto sums = map_to_vector(reductions, [&](InstrId id) {
      Number identity = operations.constant(
          scalar::reductionIdentity(Opcode(expr[id].imm), expr[id].type));
      return values.isVarying(id) ? values.splat(identity) : identity;
    });
    accumulate(reductions, sums);
    for (auto [id, sum] : zip_equal(reductions, sums))
      values.define(id, sum);
  }

  SmallVector<InstrId> dependenciesOf(InstrId id) const {
    const Instr &instr = expr[id];
    if (isLoop(instr))
      return bodyOf(id).outside;
    if (const GuardedArms::Guard *guard = arms.guardOf(id))
      return guard->inputs;
    return SmallVector<InstrId>(ArrayRef(instr.args));
  }

  /// Returns `id` and the next few of `candidates` that are due in the same
  /// place, and that `isReady` accepts.
  SmallVector<InstrId> batchOf(InstrId id, ArrayRef<InstrId> candidates,
                               int64_t limit,
                               function_ref<bool(InstrId)> isReady) const {
    SmallVector<InstrId> batch{id};
    for (InstrId other : candidates)
      if (std::ssize(batch) < limit && other != id && scopes.levelOf(id) < 0 &&
          !values.isDefined(other) && arms.areTogether(id, other) &&
          scopes.loopsOf(other) == scopes.loopsOf(id) && isReady(other))
        batch.push_back(other);
    return batch;
  }

  /// Emits a guarded Select, with others that can share its branches.
  void emitGuardedSelects(InstrId first) {
    std::array sides = arms.guardOf(first)->sides;
    InstrId test = expr[first].args[0];
    SmallVector<InstrId> selects =
        batchOf(first, selectsOn.at(test), function.machine.vectorRegisters / 4,
                [&](InstrId id) {
                  return arms.guardOf(id)->sides == sides &&
                         all_of(arms.guardOf(id)->inputs, [&](InstrId input) {
                           return values.isDefined(input);
                         });
                });
    bool isVector = values.isVarying(first);
    auto armsOn = [&](int side) {
      return map_to_vector(selects, [&](InstrId id) {
        require(expr[id].args[1 + side]);
        return values.valueAs(isVector, expr[id].args[1 + side]);
      });
    };
    // The arm that is computed first needs no select, and its value does not
    // matter if no lane chooses it.
    int last = sides[0] ? 0 : 1;
    SmallVector<Number> results;
    auto ifChosen = [&](int side, function_ref<SmallVector<Number>()> body) {
      assignFlattened(
          results,
          function.branch(
              values.isChosen(test, side == 0),
              [&] { return values.inScope([&] { return flatten(body()); }); },
              [&] { return flatten(results); }));
    };
    if (sides[1 - last]) {
      for (InstrId id : selects) {
        Number zero = operations.constant({Opcode::Const, expr[id].type});
        results.push_back(
            (isVector ? values.splat(zero) : zero).map([](Value *part) {
              return PoisonValue::get(part->getType());
            }));
      }
      ifChosen(1, [&] { return armsOn(1); });
    } else {
      results = armsOn(1 - last);
    }
    ifChosen(last, [&] {
      SmallVector<Number> chosen = armsOn(last);
      Value *condition = values.valueAs(values.isVarying(test), test).real;
      for (auto [own, other] : zip_equal(chosen, results))
        own = last == 0 ? operations.select(condition, own, other)
                        : operations.select(condition, other, own);
      return chosen;
    });
    for (auto [id, result] : zip_equal(selects, results))
      values.define(id, result);
    prefetchAfter(batchedCost * std::ssize(selects));
  }

  /// Gathers with one offset are made together, since the offsets of their
  /// lanes take most of the integer registers.
  void emitGathers(InstrId first) {
    SmallVector<InstrId> gathers = batchOf(
        first, gathersAt.at(SplitOffset(expr, expr[first]).base),
        function.machine.vectorRegisters / 4, [](InstrId) { return true; });
    for (InstrId id : gathers) {
      require(expr[id].args[0]);
      if (!values.isDefined(id))
        values.define(id, values.compute(id));
    }
    prefetchAfter(std::ssize(gathers));
  }

  /// A library function is one long chain of operations, so independent calls
  /// are made at once. With reductions they are not, since the argument of one
  /// call could share a loop with a sum that needs the other.
  void emitCalls(InstrId first) {
    SmallVector<InstrId> calls = batchOf(
        first, callsOf.at({int(expr[first].op), callDepths[first]}),
        function.machine.vectorRegisters / 8 / values.vectorsPer(first),
        [&](InstrId id) {
          return reductionsOver.empty() && expr[id].type == expr[first].type;
        });
    calls.truncate(bit_floor(calls.size()));
    for (InstrId id : calls)
      for (InstrId arg : expr[id].args)
        require(arg);
    values.defineCalls(calls);
    for (InstrId id : calls) {
      if (scopes.levelOf(id) < 0)
        prefetchAfter(scalar::costOf(expr[id]));
      splitter.after(expr[id]);
    }
  }

  void emit(InstrId id) {
    if (values.isLongRoutine(id))
      return emitCalls(id);
    if (isLoop(expr[id]))
      return emitReductions(id);
    if (arms.guardOf(id))
      return emitGuardedSelects(id);
    if (values.isGather(expr[id]))
      return emitGathers(id);
    values.define(id, values.compute(id));
    if (values.isVarying(id) && !values.isLinear(id) && scopes.levelOf(id) < 0)
      prefetchAfter(scalar::costOf(expr[id]));
    splitter.after(expr[id]);
  }

  void require(InstrId root) {
    emitInPostOrder(
        root, [&](InstrId id) { return values.isDefined(id); },
        [&](InstrId id) { return dependenciesOf(id); },
        [&](InstrId id) { emit(id); });
  }

  void emitLoop(int64_t depth) {
    if (depth == loops)
      return emitStores();
    // A vector is hoisted only out of loops that are sure to run, because
    // otherwise its load could reach past the end of its array.
    bool isSureToRun = all_of(
        ArrayRef(expr.results).slice(depth, loops - depth), [&](InstrId trips) {
          return expr[trips].op == Opcode::Const && expr[trips].imm > 0;
        });
    for (auto [id, instr] : enumerate(expr.instrs))
      if ((isSureToRun || !values.isVarying(id)) &&
          (scopes.loopsOf(id) & ~scalar::laneBit) >> depth == 0 &&
          !values.isDestination(instr)) {
        require(id);
        values.hoistLanes(id);
      }
    require(expr.results[depth]);
    if (depth + 1 < loops || !emitLoopInTwo())
      repeatAt(depth, [&](Value *) { emitLoop(depth + 1); });
  }

  void repeatAt(int64_t depth, function_ref<void(Value *)> body) {
    function.loop(builder.getInt64(0), values.valueOf(expr.results[depth]).real,
                  {}, [&](Value *counter, const Values &) {
                    return values.inScope([&] {
                      for (auto [id, instr] : enumerate(expr.instrs))
                        if (instr.op == Opcode::Index && instr.imm == depth)
                          values.define(id, {counter});
                      body(counter);
                      return Values();
                    });
                  });
  }
  // NOLINTEND(misc-no-recursion)

  /// Emits the innermost loop as two, if `findValuesToPass` advises that and
  /// those values of all its iterations fit in the nearest cache. A body
  /// without gathers gains more from being ordered for latency as a whole.
  bool emitLoopInTwo() {
    const Instr &trips = expr[expr.results[loops - 1]];
    if (trips.op != Opcode::Const || trips.imm < 2 || !reductionsOver.empty() ||
        gathersAt.empty())
      return false;
    SmallVector<InstrId> passed =
        findValuesToPass(storedValues(), values, arms);
    DenseMap<InstrId, int64_t> offsets;
    int64_t bytes = 0;
    for (InstrId id : passed) {
      offsets[id] = bytes;
      bytes += values.vectorsPer(id) * function.machine.vectorBytes;
    }
    if (passed.empty() ||
        trips.imm > function.machine.caches.level1Bytes / bytes)
      return false;
    Value *memory = function.allocate(trips.imm * bytes);
    auto forEachPassed = [&](Value *counter, auto visit) {
      Value *first = builder.CreatePtrAdd(
          memory, builder.CreateMul(counter, builder.getInt64(bytes)));
      for (InstrId id : passed)
        visit(id, builder.CreatePtrAdd(first, builder.getInt64(offsets[id])));
    };
    repeatAt(loops - 1, [&](Value *counter) {
      forEachPassed(counter, [&](InstrId id, Value *address) {
        require(id);
        builder.CreateAlignedStore(values.valueOf(id).real, address, Align(1));
      });
    });
    repeatAt(loops - 1, [&](Value *counter) {
      forEachPassed(counter, [&](InstrId id, Value *address) {
        values.defineInMemory(id, address);
      });
      emitStores();
    });
    return true;
  }

  SmallVector<InstrId> storedValues() const {
    SmallVector<InstrId> stored;
    for (size_t k = loops + 1; k < expr.results.size(); k += 2)
      stored.push_back(expr.results[k]);
    return stored;
  }

  /// The hardware's prefetcher keeps too few lines in flight for one core to
  /// use the memory's bandwidth. The streams share a fixed amount of cache.
  void prefetchStreams() {
    constexpr int64_t minDistance = 1024;
    const Caches &caches = function.machine.caches;
    SmallVector<InstrId> streams = values.findStreams(loops - 1);
    for (InstrId access : streams) {
      require(expr[access].args[0]);
      values.prefetchAhead(
          expr[access], std::clamp(caches.level1Bytes / 4 / std::ssize(streams),
                                   minDistance, caches.prefetchBytes));
    }
  }

  /// Whether the body has no slow instruction, and the loads that it uses more
  /// than once fill the registers, as in a product of small matrices.
  bool sharesManyLoads() const {
    std::vector<int> uses(expr.instrs.size());
    int64_t shared = 0;
    for (auto [id, instr] : enumerate(expr.instrs)) {
      if (values.isSlow(id))
        return false;
      for (InstrId arg : instr.args)
        if (++uses[arg] == 2 && expr[arg].op == Opcode::At &&
            values.isVarying(arg))
          shared += values.vectorsPer(arg);
    }
    return 2 * shared > function.machine.vectorRegisters;
  }

  /// Whether ordering the body for latency pays. A long body spills more than
  /// it gains, and so does one with gathers if there are few registers.
  bool shouldSchedule() const {
    constexpr size_t maxInstrs = 1024;
    return reductionsOver.empty() && expr.instrs.size() <= maxInstrs &&
           !sharesManyLoads() &&
           (gathersAt.empty() || function.machine.vectorRegisters > 16);
  }

  /// Stores the results in order, each after the loads that it needs. The
  /// lowering relies on that when it lets a result overwrite an operand.
  void emitStores() {
    if (loops > 0)
      prefetchStreams();
    auto rest = ArrayRef(expr.results).drop_front(loops);
    SmallVector<InstrId> order;
    if (shouldSchedule())
      order = scheduleForLatency(storedValues(), values, arms,
                                 function.machine.vectorRegisters * 7 / 8);
    for (ArrayRef<InstrId> due = order; !rest.empty();) {
      ArrayRef<InstrId> stores =
          rest.take_front(2 * values.countInterleaved(rest));
      rest = rest.drop_front(stores.size());
      for (size_t k = 1; k < stores.size(); k += 2) {
        while (!due.empty() && !values.isDefined(stores[k]))
          require(due.consume_front());
        require(stores[k]);
      }
      require(expr[stores[0]].args[0]);
      values.store(stores);
      prefetchAfter(stores.size() > 2 ? batchedCost * std::ssize(stores) / 2
                                      : 1);
    }
    if (std::exchange(costSincePrefetch, 0) > 0)
      function.prefetchBurst();
  }

  KernelFunction &function;
  IRBuilder<> &builder;
  Operations operations;
  plan::LoopKernelAttr kernel;
  NestValues values;
  const Expr &expr = values.expr;
  const scalar::Scopes &scopes = values.scopes;
  GuardedArms arms{expr, scopes,
                   [&](const Instr &instr) { return values.isGather(instr); }};
  int64_t loops;
  /// For each instruction, the length of the longest chain of reductions that
  /// ends in it.
  std::vector<int> depths;
  /// The same for long routines, and those by their opcode and this depth.
  std::vector<int> callDepths;
  DenseMap<std::pair<int, int>, SmallVector<InstrId>> callsOf;
  DenseMap<InstrId, SmallVector<InstrId>> reductionsOver;
  /// The guarded Selects by their condition, and the gathers by the variable
  /// part of their offset.
  DenseMap<InstrId, SmallVector<InstrId>> selectsOn, gathersAt;
  /// The instructions that the innermost open reduction computes in each
  /// iteration.
  SmallVector<InstrId> insideLoop;
  /// The cost of the work since the last prefetch.
  int64_t costSincePrefetch = 0;
  BlockSplitter splitter{builder};
};

} // namespace

void emitLoopKernel(KernelFunction &function, plan::LoopKernelAttr kernel) {
  int64_t buffers = std::ssize(kernel.getBuffers());
  // The queue is the last of the reads, and the last two parameters give this
  // launch's range of it.
  if (kernel.getPrefetches()) {
    Value *queue =
        function.buffer(buffers - kernel.getWrites() - 1, /*isInScratch=*/true);
    int64_t end = buffers + kernel.getParameters();
    Value *first = function.argument(end - 2, function.builder.getInt64Ty());
    function.beginPrefetching(
        queue, first,
        function.argument(end - 1, function.builder.getInt64Ty()));
  }
  for (plan::NestAttr nest : kernel.getNests())
    NestEmitter(function, kernel, nest).run();
  if (kernel.getPrefetches())
    function.endPrefetching();
}

} // namespace dagplan::codegen
