// Emits one instruction of a loop nest as a scalar or a vector, and remembers
// its value.

#include "NestValues.h"

#include "Compiler/Target/LLVM/EmitterSupport.h"
#include "ElementAccess.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;
using namespace dagplan::dag;

namespace dagplan::codegen {

using Values = KernelFunction::Values;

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

NestValues::NestValues(KernelFunction &function, Operations &operations,
                       plan::LoopKernelAttr kernel, plan::NestAttr nest)
    : expr(nest.getBody().getValue()), scopes(expr), function(function),
      builder(function.builder), operations(operations), kernel(kernel),
      lanes(nest.getLanes()), divisionsBy(countDivisions(expr)) {
  for (const Instr &instr : expr.instrs)
    strides.push_back(findStride(instr));
  isInOffset.resize(expr.instrs.size());
  for (InstrId id = expr.instrs.size(); id-- > 0;)
    if (isGather(expr[id]) || (isInOffset[id] && isScalarized(id)))
      for (InstrId arg : expr[id].args)
        isInOffset[arg] = true;
  for (auto [id, instr] : enumerate(expr.instrs))
    if (hasDistantLanes(instr) || hasShuffledLanes(instr)) {
      SplitOffset offset(expr, instr);
      scatteredReads[{instr.imm, offset.base, offset.displacement}] = id;
    }
}

Number NestValues::cached(Key key, function_ref<Number()> create) {
  if (auto found = known.find(key); found != known.end())
    return found->second;
  Number value = create();
  known[key] = value;
  keysInOrder.push_back(key);
  return value;
}

void NestValues::define(InstrId id, Number value) {
  cached({Defined, id, 0}, [&] { return value; });
}

void NestValues::defineInMemory(InstrId id, Value *address) {
  cached({InMemory, id, 0}, [&] { return Number{address}; });
}

bool NestValues::isReloaded(InstrId id) const {
  return expr[id].op == Opcode::Operand && expr[id].imm > 0 &&
         kernel.getParameters() > maxHoisted;
}

bool NestValues::isDefined(InstrId id) const {
  return isReloaded(id) || known.contains({Defined, id, 0}) ||
         known.contains({InMemory, id, 0});
}

KernelFunction::Values NestValues::inScope(function_ref<Values()> body) {
  size_t mark = keysInOrder.size();
  Values values = body();
  while (keysInOrder.size() > mark)
    known.erase(keysInOrder.pop_back_val());
  return values;
}

bool NestValues::isVarying(InstrId id) const {
  return scopes.loopsOf(id) & scalar::laneBit;
}

bool NestValues::isDestination(const Instr &instr) const {
  return instr.op == Opcode::At &&
         instr.imm >= std::ssize(kernel.getBuffers()) - kernel.getWrites();
}

bool NestValues::isGather(const Instr &instr) const {
  return instr.op == Opcode::At && isVarying(instr.args[0]) &&
         !isLinear(instr.args[0]);
}

int64_t NestValues::findStride(const Instr &instr) const {
  if (instr.op == Opcode::Var)
    return instr.imm == scalar::laneLevel ? 1 : 0;
  if (!is_contained({Opcode::Add, Opcode::Sub, Opcode::Mul}, instr.op) ||
      any_of(instr.args,
             [&](InstrId arg) { return isVarying(arg) && !isLinear(arg); }))
    return 0;
  int64_t a = strides[instr.args[0]];
  int64_t b = strides[instr.args[1]];
  const Instr &factor = expr[instr.args[1]];
  __int128 stride = instr.op == Opcode::Add      ? __int128(a) + b
                    : instr.op == Opcode::Sub    ? __int128(a) - b
                    : factor.op == Opcode::Const ? __int128(a) * factor.imm
                                                 : 0;
  // A larger stride could overflow when it is multiplied by a lane's number.
  return stride < INT32_MIN || stride > INT32_MAX ? 0 : int64_t(stride);
}

Number NestValues::valueOf(InstrId id) {
  if (auto found = known.find({InMemory, id, 0}); found != known.end())
    return ElementAccess(function, operations, expr[id].type)
        .load(found->second.real, lanes);
  return isReloaded(id) ? compute(id) : known.at({Defined, id, 0});
}

Number NestValues::splat(Number value) {
  return value.map(
      [&](Value *part) { return builder.CreateVectorSplat(lanes, part); });
}

Number NestValues::vector(InstrId id) {
  if (isVarying(id) && !isLinear(id))
    return valueOf(id);
  if (isReloaded(id))
    return splat(valueOf(id));
  return cached({Splat, id, 0}, [&] {
    Number value = splat(valueOf(id));
    if (Type *type = value.real->getType(); isLinear(id))
      value.real = builder.CreateAdd(
          value.real,
          builder.CreateMul(builder.CreateStepVector(type),
                            ConstantInt::getSigned(type, strides[id])));
    return value;
  });
}

Number NestValues::valueAs(bool isVector, InstrId id) {
  return isVector ? vector(id) : valueOf(id);
}

bool NestValues::isScalarized(InstrId id) const {
  const Instr &instr = expr[id];
  if (!isVarying(id) || isLinear(id))
    return false;
  if (instr.op == Opcode::At)
    return isLinear(instr.args[0]);
  if (instr.op == Opcode::Mod || instr.op == Opcode::FloorDiv)
    return isLinear(instr.args[0]) && expr[instr.args[1]].op == Opcode::Const;
  return is_contained({Opcode::Add, Opcode::Mul, Opcode::Cast}, instr.op) &&
         isInteger(expr[instr.args[0]].type);
}

/// Offsets are computed from their tables in the integer registers. The loads
/// of a gather then need not wait for the vector units, which lag behind.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the sum of an offset.
Value *NestValues::laneOf(InstrId id, int64_t lane) {
  const Instr &instr = expr[id];
  if (!isVarying(id))
    return valueOf(id).real;
  if (isLinear(id))
    return builder.CreateAdd(valueOf(id).real,
                             builder.getInt64(lane * strides[id]));
  return cached({Lane, id, lane},
                [&]() -> Number {
                  if (!isScalarized(id))
                    return {
                        builder.CreateExtractElement(valueOf(id).real, lane)};
                  if (instr.op == Opcode::At) {
                    ElementAccess memory(function, operations, instr.type);
                    return memory.load(
                        memory.address(
                            addressOf(instr),
                            builder.getInt64(lane * strides[instr.args[0]])),
                        1);
                  }
                  auto args = map_to_vector<2>(instr.args, [&](InstrId arg) {
                    return Number{laneOf(arg, lane)};
                  });
                  return operations.apply(instr.op, instr.type,
                                          expr[instr.args[0]].type, args);
                })
      .real;
}

void NestValues::hoistLanes(InstrId id) {
  for (int64_t lane = 0; isInOffset[id] && lane < lanes; ++lane)
    laneOf(id, lane);
}

Value *NestValues::isChosen(InstrId condition, bool truth) {
  Value *bits = cached({Bits, condition, 0}, [&] {
                  if (!isVarying(condition))
                    return valueOf(condition);
                  return Number{builder.CreateBitCast(
                      vector(condition).real, builder.getIntNTy(lanes))};
                }).real;
  return builder.CreateICmpNE(
      bits, ConstantInt::getSigned(bits->getType(), truth ? 0 : -1));
}

/// Returns whether a division should use a shared reciprocal. Preparing one
/// costs a division, so it takes several to repay it. Every fourth stays a real
/// division, which keeps the divider busy beside the multipliers.
bool NestValues::sharesDivisor(InstrId id) {
  constexpr int minDivisions = 4;
  const Instr &instr = expr[id];
  return instr.op == Opcode::Div && instr.type == DType::Float64 &&
         isVarying(id) && function.machine.dividesSlowly &&
         divisionsBy.at(instr.args[1]) >= minDivisions &&
         ++sharedDivisions % 4 != 0;
}

Number NestValues::divideByReciprocal(const Instr &division) {
  InstrId id = division.args[1];
  Value *value = vector(id).real;
  auto [reciprocal, limit] = cached({Divisor, id, 0}, [&] {
    Operations::Divisor divisor = operations.prepareDivisor(value);
    return Number{divisor.reciprocal, divisor.limit};
  });
  return {operations.divide(vector(division.args[0]).real,
                            {value, reciprocal, limit})};
}

/// Narrows lane 0 alone, so that no vector of the wide type is needed.
Number NestValues::narrowLinear(const Instr &cast) {
  Value *first = builder.CreateTrunc(valueOf(cast.args[0]).real,
                                     operations.scalarType(cast.type));
  Value *vector = splat({first}).real;
  Type *type = vector->getType();
  return {builder.CreateAdd(
      vector,
      builder.CreateMul(builder.CreateStepVector(type),
                        ConstantInt::getSigned(type, strides[cast.args[0]])))};
}

Number NestValues::compute(InstrId id) {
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
    if (instr.op == Opcode::Cast && instr.type == DType::Int32 &&
        isLinear(instr.args[0]))
      return narrowLinear(instr);
    if (sharesDivisor(id))
      return divideByReciprocal(instr);
    auto args = map_to_vector<3>(instr.args, [&](InstrId arg) {
      return valueAs(isVarying(id) && !isLinear(id), arg);
    });
    return operations.apply(instr.op, instr.type, expr[instr.args[0]].type,
                            args);
  }
}

bool NestValues::isLongRoutine(InstrId id) const {
  const Instr &instr = expr[id];
  return rules::isLibraryFunction(instr.op) && isFloat(instr.type) &&
         expr[instr.args[0]].type == instr.type && isVarying(id) &&
         scalar::costOf(instr) >= infoOf(Opcode::Exp).cost;
}

bool NestValues::isSlow(InstrId id) const {
  return isLongRoutine(id) ||
         (is_contained({Opcode::Div, Opcode::Sqrt}, expr[id].op) &&
          isFloat(expr[id].type) && isVarying(id));
}

int64_t NestValues::vectorsPer(InstrId id) const {
  return divideCeilSigned(lanes * itemSize(expr[id].type),
                          function.machine.vectorBytes);
}

void NestValues::defineCalls(ArrayRef<InstrId> calls) {
  const Instr &first = expr[calls[0]];
  SmallVector<Number> args;
  for (size_t k = 0; k < first.args.size(); ++k) {
    Values parts = map_to_vector(
        calls, [&](InstrId id) { return vector(expr[id].args[k]).real; });
    args.push_back(
        {parts.size() == 1 ? parts[0] : concatenateVectors(builder, parts)});
  }
  Value *all = operations.apply(first.op, first.type, first.type, args).real;
  for (auto [k, id] : enumerate(calls))
    define(id, {builder.CreateShuffleVector(
                   all, createSequentialMask(k * lanes, lanes, 0))});
}

Number NestValues::reduceLanes(const Instr &reduce) {
  assert(isPowerOf2_64(lanes) && "the lanes are combined by halves");
  Number value = vector(reduce.args[1]);
  for (unsigned half = lanes / 2; half > 0; half /= 2) {
    auto slice = [&](unsigned first) {
      return value.map([&](Value *part) {
        return builder.CreateShuffleVector(
            part, createSequentialMask(first, half, 0));
      });
    };
    value = operations.apply(Opcode(reduce.imm), reduce.type, reduce.type,
                             {slice(0), slice(half)});
  }
  return value.map([&](Value *part) {
    return builder.CreateExtractElement(part, uint64_t{0});
  });
}

} // namespace dagplan::codegen
