#include "Kernels.h"
#include "Memory.h"
#include "dagplan/Scalar/Arithmetic.h"
#include "dagplan/Scalar/Scopes.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace dagplan::dag;

namespace dagplan::codegen {
namespace {

using Values = KernelFunction::Values;

/// Up to this many buffers or parameters stay in registers. More would spill,
/// so they are loaded where they are used.
constexpr int64_t maxHoisted = 8;
/// The time to select instructions grows faster than a basic block does.
constexpr int64_t blockInstrs = 128;

Values flatten(ArrayRef<Number> numbers) {
  Values values;
  for (Number number : numbers) {
    values.push_back(number.real);
    if (number.imag)
      values.push_back(number.imag);
  }
  return values;
}

void assignFlattened(MutableArrayRef<Number> numbers,
                     ArrayRef<Value *> values) {
  for (Number &number : numbers) {
    number.real = values.consume_front();
    if (number.imag)
      number.imag = values.consume_front();
  }
}

/// Emits one nest as final code: it shares equal values, hoists each out of the
/// loops that it does not depend on, and picks the form of each access. LLVM's
/// optimiser would find nothing to add, and is not run.
class NestEmitter {
public:
  NestEmitter(KernelFunction &function, plan::LoopKernelAttr kernel,
              plan::NestAttr nest)
      : function(function), builder(function.builder),
        operations(builder, function.target.vectorBytes), kernel(kernel),
        expr(nest.getBody().getValue()), scopes(expr), loops(nest.getLoops()),
        lanes(nest.getLanes()) {
    for (auto [id, instr] : enumerate(expr.instrs)) {
      isLinear.push_back(findLinear(instr));
      int generation = 0;
      for (InstrId arg : instr.args)
        generation = std::max(generation, generations[arg]);
      generations.push_back(generation + (instr.op == Opcode::Reduce));
      if (instr.op == Opcode::Reduce)
        reductionsOver[instr.args[0]].push_back(id);
      if (instr.op == Opcode::Div)
        ++divisionsBy[instr.args[1]];
    }
  }

  void run() {
    if (std::ssize(kernel.getBuffers()) <= maxHoisted)
      for (int64_t buffer = 0; buffer < std::ssize(kernel.getBuffers());
           ++buffer)
        pointer(buffer);
    emitLoop(0);
  }

private:
  /// What is known of an instruction or buffer at the point of emission.
  enum Form : uint8_t { Own, Splat, Pointer, Address, Lane, Divisor };
  using Key = std::tuple<unsigned, InstrId, int64_t>;

  Number cached(Key key, function_ref<Number()> create) {
    if (auto found = known.find(key); found != known.end())
      return found->second;
    Number value = create();
    known[key] = value;
    log.push_back(key);
    return value;
  }
  void define(InstrId id, Number value) {
    cached({Own, id, 0}, [&] { return value; });
  }
  bool isDefined(InstrId id) const { return known.contains({Own, id, 0}); }
  /// Forgets afterwards what `body` emits, which dominates nothing later.
  Values inScope(function_ref<Values()> body) {
    size_t mark = log.size();
    Values values = body();
    while (log.size() > mark)
      known.erase(log.pop_back_val());
    return values;
  }

  bool isVarying(InstrId id) const {
    return scopes.loopsOf(id) & scalar::laneBit;
  }
  bool isDestination(const Instr &instr) const {
    return instr.op == Opcode::At &&
           instr.imm >= std::ssize(kernel.getBuffers()) - kernel.getWrites();
  }
  bool isGather(const Instr &instr) const {
    return instr.op == Opcode::At && isVarying(instr.args[0]) &&
           !isLinear[instr.args[0]];
  }

  /// A linear value rises by 1 from lane to lane, and only lane 0's is kept.
  bool findLinear(const Instr &instr) const {
    if (instr.op == Opcode::Var)
      return instr.imm == scalar::laneLevel;
    if (instr.op != Opcode::Add && instr.op != Opcode::Sub)
      return false;
    InstrId a = instr.args[0];
    InstrId b = instr.args[1];
    return (isLinear[a] && !isVarying(b)) ||
           (instr.op == Opcode::Add && isLinear[b] && !isVarying(a));
  }

  Number own(InstrId id) const { return known.at({Own, id, 0}); }
  Number splat(Number value) {
    Value *real = builder.CreateVectorSplat(lanes, value.real);
    return {real, value.imag ? builder.CreateVectorSplat(lanes, value.imag)
                             : nullptr};
  }
  Number vector(InstrId id) {
    if (isVarying(id) && !isLinear[id])
      return own(id);
    return cached({Splat, id, 0}, [&] {
      Number value = splat(own(id));
      if (isLinear[id])
        value.real = builder.CreateAdd(
            value.real, builder.CreateStepVector(value.real->getType()));
      return value;
    });
  }
  Number as(bool isVector, InstrId id) {
    return isVector ? vector(id) : own(id);
  }

  Value *pointer(int64_t buffer) {
    return cached({Pointer, 0, buffer},
                  [&] {
                    return Number{function.buffer(
                        buffer, kernel.getBuffers()[buffer] == 't')};
                  })
        .real;
  }

  /// Accesses that differ by a constant share a base address.
  Value *addressOf(const Instr &access) {
    Memory memory(function, operations, access.type);
    InstrId offset = access.args[0];
    int64_t displacement = 0;
    if (expr[offset].op == Opcode::Add &&
        expr[expr[offset].args[1]].op == Opcode::Const) {
      displacement = expr[expr[offset].args[1]].imm;
      offset = expr[offset].args[0];
    }
    Number base = cached({Address, offset, access.imm}, [&] {
      return Number{memory.address(pointer(access.imm), own(offset).real)};
    });
    return memory.address(base.real, builder.getInt64(displacement));
  }

  Number load(const Instr &read) {
    Memory memory(function, operations, read.type);
    InstrId offset = read.args[0];
    if (!isGather(read))
      return memory.load(addressOf(read), isVarying(offset) ? lanes : 1);
    // Scalar loads beat the gather instructions on most processors in use.
    Values offsets;
    for (int64_t lane = 0; lane < lanes; ++lane)
      offsets.push_back(
          cached({Lane, offset, lane}, [&] {
            return Number{builder.CreateExtractElement(own(offset).real, lane)};
          }).real);
    return memory.gather(pointer(read.imm), offsets);
  }

  /// A gather that is only chosen by some lanes, as a boundary's is, is skipped
  /// where none does.
  bool skipsGather(const Instr &instr) const {
    return instr.op == Opcode::Select && isVarying(instr.args[0]) &&
           isGather(expr[instr.args[1]]) && !isDefined(instr.args[1]);
  }

  Number selectGather(const Instr &select) {
    Value *condition = vector(select.args[0]).real;
    Number result = vector(select.args[2]);
    Values chosen = function.branch(
        builder.CreateOrReduce(condition),
        [&] {
          return inScope([&] {
            const Instr &gather = expr[select.args[1]];

            return flatten(operations.select(condition, load(gather), result));
          });
        },
        [&] { return flatten(result); });
    assignFlattened(result, chosen);
    return result;
  }

  /// A division of 512 bits takes 16 cycles, and its replacement takes 3. Every
  /// fourth stays, to keep the divider busy beside the multipliers.
  bool sharesDivisor(InstrId id) {
    constexpr int minDivisions = 4;
    const Instr &instr = expr[id];
    return instr.op == Opcode::Div && instr.type == DType::Float64 &&
           isVarying(id) && function.target.vectorBytes == 64 &&
           divisionsBy.at(instr.args[1]) >= minDivisions &&
           ++sharedDivisions % 4 != 0;
  }

  Number divideByReciprocal(const Instr &division) {
    InstrId id = division.args[1];
    if (!known.contains({Divisor, id, 0})) {
      Operations::Divisor divisor = operations.prepareDivisor(vector(id).real);
      cached({Divisor, id, 0},
             [&] { return Number{divisor.scale, divisor.scaled}; });
      cached({Divisor, id, 1}, [&] { return Number{divisor.reciprocal}; });
    }
    auto [scale, scaled] = known.at({Divisor, id, 0});
    Value *reciprocal = known.at({Divisor, id, 1}).real;
    return {operations.divide(vector(division.args[0]).real,
                              {scale, scaled, reciprocal})};
  }

  Number compute(InstrId id) {
    const Instr &instr = expr[id];
    switch (instr.op) {
    case Opcode::Const:
      return operations.constant(instr);
    case Opcode::Var:
      return {builder.getInt64(0)};
    case Opcode::Operand:
      if (instr.imm == 0)
        return {function.tile()};
      return {function.argument(std::ssize(kernel.getBuffers()) + instr.imm - 1,
                                operations.scalarType(instr.type))};
    case Opcode::At:
      return load(instr);
    case Opcode::Reduce:
      return reduceLanes(instr);
    default:
      if (skipsGather(instr))
        return selectGather(instr);
      if (sharesDivisor(id))
        return divideByReciprocal(instr);
      auto args = map_to_vector<3>(instr.args, [&](InstrId arg) {
        return as(isVarying(id) && !isLinear[id], arg);
      });
      return operations.apply(instr.op, instr.type, expr[instr.args[0]].type,
                              args);
    }
  }

  /// Prefetches about as often as memory can deliver a line.
  void pace(int64_t cost) {
    int64_t costPerLine = 20 * 64 / function.target.vectorBytes;
    for (unpaced += cost; unpaced >= costPerLine; unpaced -= costPerLine)
      function.prefetchNext();
  }

  Number reduceLanes(const Instr &reduce) {
    Number value = vector(reduce.args[1]);
    auto each = [](Number number, function_ref<Value *(Value *)> part) {
      return Number{part(number.real),
                    number.imag ? part(number.imag) : nullptr};
    };
    for (unsigned half = lanes / 2; half > 0; half /= 2) {
      auto slice = [&](unsigned first) {
        return each(value, [&](Value *part) {
          return builder.CreateShuffleVector(
              part, createSequentialMask(first, half, 0));
        });
      };
      value = operations.apply(Opcode(reduce.imm), reduce.type, reduce.type,
                               {slice(0), slice(half)});
    }
    return each(value, [&](Value *part) {
      return builder.CreateExtractElement(part, uint64_t{0});
    });
  }

  bool isLoop(const Instr &instr) const {
    return instr.op == Opcode::Reduce && !isLinear[instr.args[0]];
  }

  /// The reductions that share a loop with `id`: none depends on another.
  SmallVector<InstrId> siblingsOf(InstrId id) const {
    SmallVector<InstrId> siblings;
    for (InstrId other : reductionsOver.at(expr[id].args[0]))
      if (generations[other] == generations[id] && !isDefined(other) &&
          (other == id ||
           (scopes.loopsOf(other) == scopes.loopsOf(id) &&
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

  /// Whether each body is just a further reduction of its kind, all over one
  /// Var. The inner loop then carries the outer one's sums.
  bool areChained(ArrayRef<InstrId> reductions,
                  ArrayRef<InstrId> bodies) const {
    return all_of(zip_equal(reductions, bodies), [&](auto pair) {
      auto [outer, inner] = pair;
      return isLoop(expr[inner]) && expr[inner].imm == expr[outer].imm &&
             expr[inner].args[0] == expr[bodies[0]].args[0] &&
             scopes.levelOf(inner) == expr[expr[outer].args[0]].imm &&
             generations[inner] == generations[bodies[0]];
    });
  }

  // NOLINTBEGIN(misc-no-recursion): as deep as the loops are nested.
  void accumulate(ArrayRef<InstrId> reductions, SmallVector<Number> &sums) {
    InstrId var = expr[reductions[0]].args[0];
    auto bodies =
        map_to_vector(reductions, [&](InstrId id) { return expr[id].args[1]; });
    auto turn = [&](Value *counter, const Values &carried) {
      return inScope([&] {
        define(var, {counter});
        assignFlattened(sums, carried);
        SaveAndRestore scope(insideLoop, bodyOf(reductions).inside);
        if (areChained(reductions, bodies)) {
          for (InstrId id : bodyOf(bodies).outside)
            require(id);
          accumulate(bodies, sums);
          return flatten(sums);
        }
        for (auto [id, body, sum] : zip_equal(reductions, bodies, sums)) {
          require(body);
          sum = operations.apply(Opcode(expr[id].imm), expr[id].type,
                                 expr[id].type, {sum, as(isVarying(id), body)});
        }
        function.prefetchNext();
        return flatten(sums);
      });
    };
    assignFlattened(sums, function.loop(own(expr[var].args[0]).real,
                                        own(expr[var].args[1]).real,
                                        flatten(sums), turn));
  }

  void emitReductions(InstrId first) {
    SmallVector<InstrId> reductions = siblingsOf(first);
    for (InstrId id : bodyOf(reductions).outside)
      require(id);
    auto sums = map_to_vector(reductions, [&](InstrId id) {
      Number identity = operations.constant(
          scalar::reductionIdentity(Opcode(expr[id].imm), expr[id].type));
      return isVarying(id) ? splat(identity) : identity;
    });
    accumulate(reductions, sums);
    for (auto [id, sum] : zip_equal(reductions, sums))
      define(id, sum);
  }

  /// Emits `root` here, after whatever it still lacks.
  void require(InstrId root) {
    SmallVector<InstrId> stack{root};
    while (!stack.empty()) {
      InstrId id = stack.back();
      const Instr &instr = expr[id];
      if (isDefined(id)) {
        stack.pop_back();
        continue;
      }
      SmallVector<InstrId> needs(ArrayRef(instr.args));
      if (isLoop(instr))
        needs = bodyOf(id).outside;
      else if (skipsGather(instr))
        needs[1] = expr[needs[1]].args[0];
      copy_if(reverse(needs), std::back_inserter(stack),
              [&](InstrId need) { return !isDefined(need); });
      if (stack.back() != id)
        continue;
      if (isLoop(instr)) {
        emitReductions(id);
        continue;
      }
      define(id, compute(id));

      if (isVarying(id) && !isLinear[id] && scopes.levelOf(id) < 0)
        pace(scalar::costOf(instr));
      // After a sum, a cut separates nothing that could fuse.
      bool isSum = instr.op == Opcode::Add || instr.op == Opcode::Sub;
      if (++sinceBlock >= (isSum ? blockInstrs : 2 * blockInstrs)) {
        function.continueInNewBlock();
        sinceBlock = 0;
      }
    }
  }

  void emitLoop(int64_t depth) {
    if (depth == loops)
      return emitStores();
    // A vector may reach past its array where a loop has no trips.
    bool isSureToRun = all_of(
        ArrayRef(expr.results).slice(depth, loops - depth), [&](InstrId trips) {
          return expr[trips].op == Opcode::Const && expr[trips].imm > 0;
        });
    for (auto [id, instr] : enumerate(expr.instrs))
      if ((isSureToRun || !isVarying(id)) &&
          (scopes.loopsOf(id) & ~scalar::laneBit) >> depth == 0 &&
          !isDestination(instr) &&
          (instr.op != Opcode::Operand || kernel.getParameters() <= maxHoisted))
        require(id);
    require(expr.results[depth]);
    function.loop(builder.getInt64(0), own(expr.results[depth]).real, {},
                  [&](Value *counter, const Values &) {
                    return inScope([&] {
                      for (auto [id, instr] : enumerate(expr.instrs))
                        if (instr.op == Opcode::Index && instr.imm == depth)
                          define(id, {counter});
                      emitLoop(depth + 1);
                      return Values();
                    });
                  });
  }
  // NOLINTEND(misc-no-recursion)

  void emitStores() {
    for (size_t k = loops; k < expr.results.size(); k += 2) {
      const Instr &destination = expr[expr.results[k]];
      InstrId value = expr.results[k + 1];
      require(value);
      require(destination.args[0]);
      Number stored = as(isVarying(destination.args[0]), value);
      Memory(function, operations, destination.type)
          .store(addressOf(destination), stored);
      pace(1);
    }
    if (std::exchange(unpaced, 0) > 0)
      function.prefetchNext();
  }

  KernelFunction &function;
  IRBuilder<> &builder;
  Operations operations;
  plan::LoopKernelAttr kernel;
  const Expr &expr;
  scalar::Scopes scopes;
  int64_t loops, lanes;
  std::vector<bool> isLinear;
  /// The longest chain of reductions that ends in each instruction.
  std::vector<int> generations;
  DenseMap<InstrId, SmallVector<InstrId>> reductionsOver;
  DenseMap<InstrId, int> divisionsBy;
  int sharedDivisions = 0;
  /// What the innermost open reduction computes on each turn.
  SmallVector<InstrId> insideLoop;
  DenseMap<Key, Number> known;
  SmallVector<Key> log;
  /// The cost of the work since the last prefetch.
  int64_t unpaced = 0;
  int64_t sinceBlock = 0;
};

} // namespace

void emitLoopKernel(KernelFunction &function, plan::LoopKernelAttr kernel) {
  int64_t buffers = std::ssize(kernel.getBuffers());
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
