// Emits the loop nests of a CPU kernel. It decides in which loop and in which
// order each instruction is computed.

#include "Compiler/Target/LLVM/EmitterSupport.h"
#include "GuardedArms.h"
#include "NestValues.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace dagplan::dag;

namespace dagplan::codegen {
namespace {

using Values = KernelFunction::Values;

/// Up to this many buffer addresses or parameters are loaded once, and stay in
/// registers. More would be spilled, so they are loaded where they are used.
constexpr int64_t maxHoisted = 8;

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
      int chain = 0;
      for (InstrId arg : instr.args)
        chain = std::max(chain, depths[arg]);
      depths.push_back(chain + (instr.op == Opcode::Reduce));
      if (instr.op == Opcode::Reduce)
        reductionsOver[instr.args[0]].push_back(id);
    }
  }

  void run() {
    if (std::ssize(kernel.getBuffers()) <= maxHoisted)
      for (int64_t buffer = 0; buffer < std::ssize(kernel.getBuffers());
           ++buffer)
        values.pointer(buffer);
    emitLoop(0);
  }

private:
  /// Counts `cost` vector operations, and emits prefetches about as often as
  /// memory can deliver a cache line.
  void prefetchAfter(int64_t cost) {
    int64_t costPerLine = function.machine.costs.arithmeticBytesPerLine /
                          function.machine.vectorBytes;
    for (costSincePrefetch += cost; costSincePrefetch >= costPerLine;
         costSincePrefetch -= costPerLine)
      function.prefetchNext();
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
    auto iteration = [&](Value *counter, const Values &carried) {
      return values.inScope([&] {
        values.define(var, {counter});
        assignFlattened(sums, carried);
        SaveAndRestore scope(insideLoop, bodyOf(reductions).inside);
        if (areChained(reductions, bodies)) {
          for (InstrId id : bodyOf(bodies).outside)
            require(id);
          accumulate(bodies, sums);
          return flatten(sums);
        }
        for (auto [id, sum] : zip_equal(reductions, sums))
          sum = addTerm(id, sum);
        function.prefetchNext();
        return flatten(sums);
      });
    };
    assignFlattened(sums, function.loop(values.valueOf(expr[var].args[0]).real,
                                        values.valueOf(expr[var].args[1]).real,
                                        flatten(sums), iteration));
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
    if (arms.isGuarded(id))
      return to_vector(arms.inputsOf(id));
    SmallVector<InstrId> needs(ArrayRef(instr.args));
    if (values.skipsGather(instr))
      needs[1] = expr[needs[1]].args[0];
    return needs;
  }

  void emitGuardedSelect(InstrId id) {
    ArrayRef<InstrId> args = expr[id].args;
    bool isVector = values.isVarying(id);
    Value *condition = values.valueAs(values.isVarying(args[0]), args[0]).real;
    Number result = values.valueAs(isVector, args[2]);
    auto emitArm = [&] {
      require(args[1]);
      return flatten(operations.select(
          condition, values.valueAs(isVector, args[1]), result));
    };
    Values chosen = function.branch(
        values.isVarying(args[0]) ? builder.CreateOrReduce(condition)
                                  : condition,
        [&] { return values.inScope(emitArm); },
        [&] { return flatten(result); });
    assignFlattened(result, chosen);
    values.define(id, result);
  }

  void emit(InstrId id) {
    if (isLoop(expr[id]))
      return emitReductions(id);
    if (arms.isGuarded(id))
      return emitGuardedSelect(id);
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
          !values.isDestination(instr) &&
          (instr.op != Opcode::Operand || kernel.getParameters() <= maxHoisted))
        require(id);
    require(expr.results[depth]);
    function.loop(builder.getInt64(0), values.valueOf(expr.results[depth]).real,
                  {}, [&](Value *counter, const Values &) {
                    return values.inScope([&] {
                      for (auto [id, instr] : enumerate(expr.instrs))
                        if (instr.op == Opcode::Index && instr.imm == depth)
                          values.define(id, {counter});
                      emitLoop(depth + 1);
                      return Values();
                    });
                  });
  }
  // NOLINTEND(misc-no-recursion)

  /// The hardware's prefetcher keeps too few lines in flight for one core to
  /// use the memory's bandwidth. The streams share a fixed amount of cache.
  void prefetchStreams() {
    constexpr int64_t minDistance = 1024, maxDistance = 4096;
    SmallVector<InstrId> streams = values.findStreams(loops - 1);
    for (InstrId access : streams) {
      require(expr[access].args[0]);
      values.prefetchAhead(expr[access],
                           std::clamp(function.machine.caches.level1Bytes / 4 /
                                          std::ssize(streams),
                                      minDistance, maxDistance));
    }
  }

  /// Stores the results in order, each after the loads that it needs. The
  /// lowering relies on that when it lets a result overwrite an operand.
  void emitStores() {
    if (loops > 0)
      prefetchStreams();
    for (auto rest = ArrayRef(expr.results).drop_front(loops); !rest.empty();) {
      ArrayRef<InstrId> stores =
          rest.take_front(2 * values.countInterleaved(rest));
      rest = rest.drop_front(stores.size());
      for (size_t k = 1; k < stores.size(); k += 2)
        require(stores[k]);
      require(expr[stores[0]].args[0]);
      values.store(stores);
      prefetchAfter(1);
    }
    if (std::exchange(costSincePrefetch, 0) > 0)
      function.prefetchNext();
  }

  KernelFunction &function;
  IRBuilder<> &builder;
  Operations operations;
  plan::LoopKernelAttr kernel;
  NestValues values;
  const Expr &expr = values.expr;
  const scalar::Scopes &scopes = values.scopes;
  GuardedArms arms{expr, scopes};
  int64_t loops;
  /// For each instruction, the length of the longest chain of reductions that
  /// ends in it.
  std::vector<int> depths;
  DenseMap<InstrId, SmallVector<InstrId>> reductionsOver;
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
