// Emits the loops, loads, stores and matrix products that one GPU thread runs
// in a sweep.

#include "Compiler/Target/LLVM/EmitterSupport.h"
#include "DeviceFunction.h"
#include "Warp.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Scalar/Simplifier.h"

#include "llvm/IR/InlineAsm.h"

using namespace llvm;
using namespace dagplan::dag;

namespace dagplan::codegen {
namespace {

using Kernel = plan::DeviceKernelAttr;

/// A GPU's division is a long sequence with a branch, so this few by one
/// divisor already repay a shared reciprocal.
constexpr int minSharedDivisions = 3;

/// Returns the range of each instruction's value.
SmallVector<scalar::Range> findRanges(Kernel kernel, plan::SweepAttr sweep) {
  constexpr int64_t threadAxis = maxAxes - 1;
  scalar::Simplifier known;
  for (auto [axis, trips] : enumerate(sweep.getTrips().asArrayRef()))
    known.setAxisRange(int64_t(axis), {0, trips - 1});
  known.setAxisRange(threadAxis,
                     {0, kernel.getTiles() * kernel.getThreads() - 1});
  auto ids = known.import(sweep.getBody().getValue(),
                          [&](const Instr &instr) -> std::optional<InstrId> {
                            if (instr.op == Opcode::Operand && instr.imm == 0)
                              return known.index(threadAxis);
                            return std::nullopt;
                          });
  return map_to_vector(ids, [&](InstrId id) { return known.rangeOf(id); });
}

/// Emits one thread's part of a sweep. An Int64 whose range allows it is held
/// in 32 bits, which is the width of a GPU's registers; such a value is
/// "narrow".
class SweepEmitter {
public:
  SweepEmitter(DeviceFunction &function, plan::SweepAttr sweep)
      : function(function), builder(function.builder),
        operations(builder, /*hasFma=*/true), sweep(sweep),
        expr(sweep.getBody().getValue()), scopes(expr),
        ranges(findRanges(function.kernel, sweep)), values(expr.instrs.size()),
        divisionsBy(countDivisions(expr)) {}

  // NOLINTBEGIN(misc-no-recursion): as deep as the loops are nested.
  void emitLoop(size_t depth) {
    ArrayRef<int64_t> trips = sweep.getTrips();
    if (depth == trips.size())
      return emitEffects();
    function.loop(builder.getInt32(0), builder.getInt32(trips[depth]),
                  [&](Value *counter) {
                    counters.push_back(counter);
                    emitLoop(depth + 1);
                  });
  }

private:
  Number require(InstrId root) {
    emitInPostOrder(
        root, [&](InstrId id) { return values[id].real != nullptr; },
        [&](InstrId id) {
          const Instr &instr = expr[id];
          return isLoop(instr)
                     ? scopes.bodyOf(instr.args[0], instr.args[1]).outside
                     : SmallVector<InstrId>(ArrayRef(instr.args));
        },
        [&](InstrId id) {
          define(id, isLoop(expr[id]) ? reduce(expr[id]) : compute(id));
          splitter.after(expr[id]);
        });
    return values[root];
  }

  Number addTerm(const Instr &reduce, Number sum) {
    if (!scalar::sumsProducts(expr, reduce)) {
      require(reduce.args[1]);
      return operations.apply(Opcode(reduce.imm), reduce.type, reduce.type,
                              {sum, wide(reduce.args[1])});
    }
    ArrayRef<InstrId> factors = expr[reduce.args[1]].args;
    Number first = require(factors[0]);
    return operations.multiplyAdd(first, require(factors[1]), sum);
  }

  /// Returns the trips of a reduction's loop, and the terms in each. Where the
  /// assembler may not unroll, a few short terms wait for their loads together.
  std::pair<int64_t, int64_t> unrollingOf(const Instr &reduce) const {
    constexpr int64_t maxTerms = 5;
    constexpr size_t maxInstrs = 32;
    int64_t extent = scalar::constantExtent(expr, reduce.args[0]).value_or(1);
    auto inside = scopes.bodyOf(reduce.args[0], reduce.args[1]).inside;
    if (function.kernel.getRegisters() == 0 || inside.size() > maxInstrs ||
        extent > INT32_MAX ||
        any_of(inside, [&](InstrId id) { return isLoop(expr[id]); }))
      return {extent, 1};
    int64_t terms = maxTerms;
    while (extent % terms != 0)
      --terms;
    return {extent / terms, terms};
  }

  Number reduce(const Instr &instr) {
    auto op = Opcode(instr.imm);
    Number identity =
        operations.constant(scalar::reductionIdentity(op, instr.type));
    Type *part = identity.real->getType();
    Number variables{function.createVariable(part),
                     identity.imag ? function.createVariable(part) : nullptr};
    auto get = [&] {
      return variables.map(
          [&](Value *at) { return builder.CreateLoad(part, at); });
    };
    auto set = [&](Number sum) {
      builder.CreateStore(sum.real, variables.real);
      if (sum.imag)
        builder.CreateStore(sum.imag, variables.imag);
    };
    set(identity);
    InstrId lo = expr[instr.args[0]].args[0];
    InstrId hi = expr[instr.args[0]].args[1];
    bool narrow = isNarrow(lo) && isNarrow(hi);
    Value *first = (narrow ? values[lo] : wide(lo)).real;
    auto addTermAt = [&](Value *counter) {
      size_t mark = defined.size();
      auto outerDivisors = divisors;
      define(instr.args[0], {counter});
      set(addTerm(instr, get()));
      while (defined.size() > mark)
        values[defined.pop_back_val()] = {};
      divisors = std::move(outerDivisors);
    };
    if (auto [trips, terms] = unrollingOf(instr); narrow && terms > 1)
      function.loop(
          builder.getInt32(0), builder.getInt32(trips), [&](Value *trip) {
            Value *start = builder.CreateAdd(
                builder.CreateMul(trip, builder.getInt32(terms)), first);
            for (int64_t k = 0; k < terms; ++k)
              addTermAt(builder.CreateAdd(start, builder.getInt32(k)));
          });
    else
      function.loop(first, (narrow ? values[hi] : wide(hi)).real, addTermAt);
    return get();
  }
  // NOLINTEND(misc-no-recursion)

  bool isLoop(const Instr &instr) const {
    return instr.op == Opcode::Reduce &&
           expr[instr.args[0]].imm != scalar::laneLevel;
  }
  bool isNarrow(InstrId id) const {
    return expr[id].type == DType::Int64 && isInt<32>(ranges[id].lo) &&
           isInt<32>(ranges[id].hi);
  }

  void define(InstrId id, Number value) {
    if (expr[id].type == DType::Int64)
      value.real = builder.CreateSExtOrTrunc(
          value.real, builder.getIntNTy(isNarrow(id) ? 32 : 64));
    values[id] = value;
    defined.push_back(id);
  }
  /// Returns a value in the full width of its dtype.
  Number wide(InstrId id) {
    if (!isNarrow(id))
      return values[id];
    return {builder.CreateSExt(values[id].real, builder.getInt64Ty())};
  }

  Number compute(InstrId id) {
    const Instr &instr = expr[id];
    switch (instr.op) {
    case Opcode::Const:
      return operations.constant(instr);
    case Opcode::Index:
      return {counters[instr.imm]};
    case Opcode::Var:
      return {function.lane};
    case Opcode::Operand:
      if (instr.imm == 0)
        return {function.thread};
      return {
          function.parameter(instr.imm - 1, operations.scalarType(instr.type))};
    case Opcode::At:
      return load(instr);
    case Opcode::Reduce:
      return warp::reduce(builder, operations, Opcode(instr.imm), instr.type,
                          wide(instr.args[1]));
    case Opcode::Div:
      if (instr.type == DType::Float64 &&
          divisionsBy.at(instr.args[1]) >= minSharedDivisions)
        return divideByReciprocal(instr);
      [[fallthrough]];
    default:
      return apply(id);
    }
  }

  Number apply(InstrId id) {
    const Instr &instr = expr[id];
    bool narrow = instr.op != Opcode::Cast && instr.op != Opcode::Shl &&
                  instr.op != Opcode::Shr &&
                  (isNarrow(id) || rules::isComparison(instr.op)) &&
                  all_of(instr.args, [&](InstrId arg) {
                    return isNarrow(arg) || expr[arg].type == DType::Bool;
                  });
    auto args = map_to_vector<3>(instr.args, [&](InstrId arg) {
      return narrow ? values[arg] : wide(arg);
    });
    bool isDivision = instr.op == Opcode::FloorDiv || instr.op == Opcode::Mod;
    if (isDivision && instr.type == DType::Int64 &&
        ranges[instr.args[0]].lo >= 0 && ranges[instr.args[1]].lo > 0)
      return {builder.CreateBinOp(instr.op == Opcode::Mod ? Instruction::URem
                                                          : Instruction::UDiv,
                                  args[0].real, args[1].real)};
    return operations.apply(instr.op, instr.type, expr[instr.args[0]].type,
                            args);
  }

  Number divideByReciprocal(const Instr &division) {
    auto [entry, isNew] = divisors.try_emplace(division.args[1]);
    if (isNew)
      entry->second = operations.prepareDivisor(values[division.args[1]].real);
    return {operations.divide(values[division.args[0]].real, entry->second)};
  }

  /// Returns the address of an element's real part, and of any imaginary part.
  Number addressOf(const Instr &access) {
    SplitOffset offset(expr, access);
    Type *item = ArrayType::get(builder.getInt8Ty(), itemSize(access.type));
    Value *base = builder.CreateGEP(item, function.array(access.imm),
                                    wide(offset.base).real);
    Value *real = builder.CreateConstGEP1_64(item, base, offset.displacement);
    return {real, isComplex(access.type)
                      ? builder.CreateConstGEP1_64(
                            operations.storedType(access.type), real, 1)
                      : nullptr};
  }

  Number load(const Instr &read) {
    return addressOf(read).map([&](Value *address) -> Value * {
      LoadInst *value =
          builder.CreateLoad(operations.storedType(read.type), address);
      if (read.imm < function.kernel.getReads())
        value->setMetadata(LLVMContext::MD_invariant_load,
                           MDNode::get(builder.getContext(), {}));
      return read.type == DType::Bool ? builder.CreateIsNotNull(value) : value;
    });
  }

  Number requireAddress(InstrId access) {
    require(expr[access].args[0]);
    return addressOf(expr[access]);
  }

  void store(InstrId access, InstrId id) {
    require(id);
    Number value = wide(id);
    Number address = requireAddress(access);
    if (expr[id].type == DType::Bool)
      value.real = builder.CreateZExt(value.real, builder.getInt8Ty());
    builder.CreateStore(value.real, address.real);
    if (value.imag)
      builder.CreateStore(value.imag, address.imag);
  }

  std::array<Value *, 2> requireSums(InstrId access) {
    Value *first = requireAddress(access).real;
    return {first, builder.CreateConstGEP1_64(builder.getDoubleTy(), first, 1)};
  }

  /// Emits one step of a matrix product, or two steps with the same right
  /// factor as one instruction for 16 rows.
  void multiply(ArrayRef<InstrId> steps) {
    constexpr size_t stepResults = 3;
    assert((steps.size() == stepResults || steps.size() == 2 * stepResults) &&
           "an instruction does one step or two");
    SmallVector<Value *> left;
    SmallVector<Value *> sums;
    for (size_t first = 0; first < steps.size(); first += stepResults) {
      left.push_back(require(steps[first + 1]).real);
      append_range(sums, requireSums(steps[first]));
    }
    warp::multiply(builder, left, require(steps.back()).real, sums);
  }

  /// Every GPU has the instruction, but LLVM offers it only from sm_90 on.
  void prefetch(Value *address) {
    builder.CreateCall(
        InlineAsm::get(
            FunctionType::get(builder.getVoidTy(), address->getType(), false),
            "prefetch.global.L2 [$0];", "l", /*hasSideEffects=*/true),
        address);
  }

  void emitEffects() {
    using plan::SweepAttr;
    ArrayRef<InstrId> results = expr.results;
    for (StringRef effects = sweep.getEffects(); !effects.empty();) {
      char effect = effects.front();
      bool isPair = function.computeCapability >= 90 &&
                    effect == SweepAttr::multiply && effects.size() > 1 &&
                    effects[1] == effect && results[2] == results[5] &&
                    results[0] != results[3];
      size_t count = isPair ? 2 : 1;
      ArrayRef<InstrId> own =
          results.take_front(count * SweepAttr::resultsOf(effect));
      if (effect == SweepAttr::multiply)
        multiply(own);
      else if (effect == SweepAttr::store)
        store(own[0], own[1]);
      else if (effect == SweepAttr::transpose)
        warp::transpose(builder, function.lane, requireSums(own[0]));
      else
        prefetch(requireAddress(own[0]).real);
      results = results.drop_front(own.size());
      effects = effects.drop_front(count);
    }
  }

  DeviceFunction &function;
  IRBuilder<> &builder;
  Operations operations;
  plan::SweepAttr sweep;
  const Expr &expr;
  scalar::Scopes scopes;
  SmallVector<scalar::Range> ranges;
  /// The values of the instructions that dominate the insertion point.
  std::vector<Number> values;
  SmallVector<InstrId> defined;
  SmallVector<Value *> counters;
  DenseMap<InstrId, int> divisionsBy;
  DenseMap<InstrId, Operations::Divisor> divisors;
  BlockSplitter splitter{builder};
};

} // namespace

void emitSweep(DeviceFunction &function, plan::SweepAttr sweep) {
  SweepEmitter(function, sweep).emitLoop(0);
}

} // namespace dagplan::codegen
