// Emits one instruction of a loop nest as a scalar or a vector, and picks
// between a plain load and a gather.

#include "NestValues.h"

#include "Compiler/Target/LLVM/EmitterSupport.h"
#include "ElementAccess.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"

#include "llvm/ADT/MapVector.h"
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

Value *NestValues::pointer(int64_t buffer) {
  return cached({Pointer, 0, buffer},
                [&] {
                  return Number{function.buffer(
                      buffer, kernel.getBuffers()[buffer] == 't')};
                })
      .real;
}

Value *NestValues::addressOf(const Instr &access) {
  ElementAccess memory(function, operations, access.type);
  SplitOffset offset(expr, access);
  // Buffers in the scratch share the address of an offset, to which each adds
  // its own start.
  if (kernel.getBuffers()[access.imm] == 't' &&
      !known.contains({Pointer, 0, access.imm})) {
    Number shared = cached({Address, offset.base, -itemSize(access.type)}, [&] {
      return Number{builder.CreateFreeze(
          memory.address(function.scratch(), valueOf(offset.base).real))};
    });
    return memory.address(
        builder.CreatePtrAdd(
            shared.real, function.argument(access.imm, builder.getInt64Ty())),
        builder.getInt64(offset.displacement));
  }
  Number base = cached({Address, offset.base, access.imm}, [&] {
    return Number{
        memory.address(pointer(access.imm), valueOf(offset.base).real)};
  });
  return memory.address(base.real, builder.getInt64(offset.displacement));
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

bool NestValues::hasDistantLanes(const Instr &access) const {
  return access.op == Opcode::At && isFloat(access.type) &&
         (isGather(access) ||
          std::abs(strides[access.args[0]]) > ElementAccess::maxShuffledStride);
}

Values NestValues::laneAddresses(const Instr &access) {
  ElementAccess memory(function, operations, access.type);
  SplitOffset offset(expr, access);
  Values addresses;
  for (int64_t lane = 0; lane < lanes; ++lane) {
    addresses.push_back(
        isLinear(offset.base)
            ? memory.address(addressOf(access),
                             builder.getInt64(lane * strides[offset.base]))
            : memory.address(memory.address(pointer(access.imm),
                                            laneOf(offset.base, lane)),
                             builder.getInt64(offset.displacement)));
  }
  return addresses;
}

bool NestValues::hasShuffledLanes(const Instr &access) const {
  return access.op == Opcode::At && std::abs(strides[access.args[0]]) > 1 &&
         ElementAccess::isShuffled(strides[access.args[0]], lanes);
}

InstrId NestValues::neighbourOf(const Instr &read, int64_t distance) const {
  SplitOffset offset(expr, read);
  return scatteredReads.at(
      {read.imm, offset.base, offset.displacement + distance});
}

/// Returns the range of distances from `read` at which the nest also reads.
std::pair<int64_t, int64_t> NestValues::runAround(const Instr &read) const {
  SplitOffset offset(expr, read);
  auto isRead = [&](int64_t distance) {
    return scatteredReads.contains(
        {read.imm, offset.base, offset.displacement + distance});
  };
  int64_t start = 0, end = 1;
  while (isRead(start - 1))
    --start;
  while (isRead(end))
    ++end;
  return {start, end};
}

/// Defines all the components of a point that the nest reads, from the same
/// loads.
Number NestValues::loadComponents(const Instr &read) {
  auto [start, end] = runAround(read);
  int64_t stride = strides[read.args[0]], first = start % stride;
  ElementAccess memory(function, operations, read.type);
  SmallVector<Number> components = memory.loadStrided(
      memory.address(addressOf(read), builder.getInt64(first)), lanes, stride,
      std::min(std::abs(stride), end - first));
  for (auto [k, component] : enumerate(components))
    define(neighbourOf(read, first + int64_t(k)), component);
  return components[-first];
}

/// If the nest also reads the elements beside those of `read`, one load for
/// each lane serves several of these reads, and they are all defined.
std::optional<Number> NestValues::loadWithNeighbours(const Instr &read) {
  if (!hasDistantLanes(read))
    return std::nullopt;
  auto [start, end] = runAround(read);
  auto columns = int64_t(
      bit_floor(uint64_t(std::min({end - start, lanes, maxBlockColumns}))));
  if (columns == 1)
    return std::nullopt;
  // The lines of a long run are asked for at once, so that only its first block
  // waits for them.
  constexpr int64_t lineBytes = plan::PrefetchKernelAttr::lineBytes;
  int64_t runBytes = (end - start) * itemSize(read.type);
  if (InstrId head = neighbourOf(read, start);
      isGather(read) && runBytes > lineBytes && runBytes <= 8 * lineBytes)
    cached({Fetched, head, 0}, [&] {
      for (Value *address : laneAddresses(expr[head]))
        for (int64_t bytes = runBytes - 1; bytes > 0; bytes -= lineBytes)
          prefetch(address, bytes);
      return Number();
    });
  // The last block of a run overlaps the one before it.
  int64_t first = std::min(start % columns, end - columns);
  Values vectors = loadColumns(
      builder, FixedVectorType::get(operations.scalarType(read.type), 1),
      laneAddresses(expr[neighbourOf(read, first)]), columns);
  for (int64_t k = 0; k < columns; ++k)
    define(neighbourOf(read, first + k), {vectors[k]});
  return Number{vectors[-first]};
}

/// Returns the remainder in `offset`, if that alone keeps the lanes from being
/// consecutive, and its period holds a vector.
std::optional<InstrId> NestValues::findWrap(InstrId offset) const {
  while (
      expr[offset].op == Opcode::Add &&
      !all_of(expr[offset].args, [&](InstrId arg) { return isVarying(arg); }))
    offset = expr[offset].args[isVarying(expr[offset].args[1])];
  const Instr &instr = expr[offset];
  if (instr.op == Opcode::Mod && strides[instr.args[0]] == 1 &&
      expr[instr.args[1]].op == Opcode::Const &&
      expr[instr.args[1]].imm >= lanes)
    return offset;
  return std::nullopt;
}

/// If the place of the wrap within the vector is known, the lanes come from the
/// last and the first vector of the period.
std::optional<Number> NestValues::loadAcrossWrap(const Instr &read,
                                                 InstrId wrap) {
  auto *dividend = dyn_cast<ConstantInt>(valueOf(expr[wrap].args[0]).real);
  if (!dividend || dividend->getSExtValue() > INT64_MAX - lanes)
    return std::nullopt;
  int64_t period = expr[expr[wrap].args[1]].imm;
  int64_t position = mod(dividend->getSExtValue(), period);
  ElementAccess memory(function, operations, read.type);
  Value *first = memory.address(pointer(read.imm), laneOf(read.args[0], 0));
  auto loadAt = [&](int64_t place) {
    return memory.load(
        memory.address(first, builder.getInt64(place - position)), lanes);
  };
  if (position <= period - lanes)
    return loadAt(position);
  Number tail = loadAt(period - lanes), head = loadAt(0);
  auto mask = createSequentialMask(position - (period - lanes), lanes, 0);
  return Number{builder.CreateShuffleVector(tail.real, head.real, mask),
                tail.imag
                    ? builder.CreateShuffleVector(tail.imag, head.imag, mask)
                    : nullptr};
}

Number NestValues::load(const Instr &read) {
  if (std::optional<Number> column = loadWithNeighbours(read))
    return *column;
  ElementAccess memory(function, operations, read.type);
  InstrId offset = read.args[0];
  if (!isVarying(offset))
    return memory.load(addressOf(read), 1);
  if (hasShuffledLanes(read))
    return loadComponents(read);
  if (isLinear(offset))
    return memory.loadStrided(addressOf(read), lanes, strides[offset])[0];
  // Scalar loads beat the gather instructions on most processors in use.
  auto gather = [&] {
    Values offsets;
    for (int64_t lane = 0; lane < lanes; ++lane)
      offsets.push_back(laneOf(offset, lane));
    return memory.gather(pointer(read.imm), offsets);
  };
  std::optional<InstrId> wrap = findWrap(offset);
  if (std::optional<Number> known =
          wrap ? loadAcrossWrap(read, *wrap) : std::nullopt)
    return *known;
  // In a short period, too many vectors would take the slow branch.
  if (!wrap || expr[expr[*wrap].args[1]].imm < 4 * lanes)
    return gather();
  Value *first = memory.address(pointer(read.imm), laneOf(offset, 0));
  // The dividend could also wrap around, by overflowing.
  auto hasRoom = [&](InstrId id, int64_t end) {
    return builder.CreateICmpSLE(laneOf(id, 0), builder.getInt64(end - lanes));
  };
  Values parts = function.branch(
      builder.CreateAnd(hasRoom(*wrap, expr[expr[*wrap].args[1]].imm),
                        hasRoom(expr[*wrap].args[0], INT64_MAX)),
      [&] { return flatten(memory.load(first, lanes)); },
      [&] { return inScope([&] { return flatten(gather()); }); });
  return {parts[0], parts.size() > 1 ? parts[1] : nullptr};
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

bool NestValues::isStream(const Instr &access) const {
  constexpr int64_t maxStride = 16;
  return access.op == Opcode::At && kernel.getBuffers()[access.imm] == 's' &&
         strides[access.args[0]] > 0 && strides[access.args[0]] <= maxStride;
}

/// Whether the nest's vectors come from at most `maxLoads` places, each of
/// which walks through a large array. A choice may become a masked load, which
/// the hardware does not prefetch as well.
bool NestValues::loadsInOrder(int64_t maxLoads) const {
  std::vector<bool> isLookedUp;
  for (const Instr &instr : expr.instrs) {
    if (instr.op == Opcode::Select)
      return false;
    isLookedUp.push_back(
        instr.op == Opcode::At ||
        any_of(instr.args, [&](InstrId arg) { return isLookedUp[arg]; }));
    if (instr.op == Opcode::At && isVarying(instr.args[0]) &&
        !isDestination(instr) &&
        (--maxLoads < 0 || kernel.getBuffers()[instr.imm] != 's' ||
         std::abs(strides[instr.args[0]]) != 1 || isLookedUp[instr.args[0]]))
      return false;
  }
  return true;
}

SmallVector<InstrId> NestValues::findStreams(int64_t innermostLoop) const {
  // With more streams, the lines would evict each other before their use.
  constexpr size_t maxStreams = 48;
  SmallMapVector<std::pair<int64_t, InstrId>, InstrId, 8> leaders;
  const Caches &caches = function.machine.caches;
  bool fetchesLoads = !loadsInOrder(caches.loadsPrefetchedAlone);
  if (!fetchesLoads && caches.prefetchesStoresAlone)
    return {};
  for (auto [id, instr] : enumerate(expr.instrs)) {
    if (!isStream(instr) || scopes.levelOf(id) >= 0 ||
        (!fetchesLoads && !isDestination(instr)) ||
        !(scopes.loopsOf(id) & axisBit(innermostLoop)))
      continue;
    SplitOffset offset(expr, instr);
    InstrId &leader =
        leaders.try_emplace({instr.imm, offset.base}, id).first->second;
    if (offset.displacement > SplitOffset(expr, expr[leader]).displacement)
      leader = id;
  }
  if (leaders.size() > maxStreams)
    return {};
  return to_vector(leaders.values());
}

void NestValues::prefetchAhead(const Instr &access, int64_t distance) {
  constexpr int64_t lineBytes = plan::PrefetchKernelAttr::lineBytes;
  int64_t bytes = lanes * strides[access.args[0]] * itemSize(access.type);
  Value *address = addressOf(access);
  for (int64_t offset = 0; offset < bytes; offset += lineBytes)
    prefetch(address, distance + offset);
}

void NestValues::prefetch(Value *address, int64_t distance) {
  // The arguments ask for a read of data into the first level of the cache.
  builder.CreateIntrinsic(
      Intrinsic::prefetch, builder.getPtrTy(),
      {builder.CreatePtrAdd(address, builder.getInt64(distance)),
       builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
}

size_t NestValues::countInterleaved(ArrayRef<InstrId> stores) const {
  const Instr &first = expr[stores[0]];
  int64_t stride = strides[first.args[0]];
  SplitOffset start(expr, first);
  int64_t limit = std::min(
      {stride, std::ssize(stores) / 2, ElementAccess::maxShuffledStride});
  int64_t count = 1;
  for (; count < limit; ++count) {
    const Instr &other = expr[stores[2 * count]];
    SplitOffset offset(expr, other);
    if (other.imm != first.imm || offset.base != start.base ||
        offset.displacement - count != start.displacement)
      break;
  }
  if (hasDistantLanes(first))
    return bit_floor(uint64_t(std::min(count, lanes)));
  return count == stride ? count : 1;
}

void NestValues::store(ArrayRef<InstrId> stores) {
  const Instr &destination = expr[stores[0]];
  InstrId offset = destination.args[0];
  SmallVector<Number> numbers;
  for (size_t k = 1; k < stores.size(); k += 2)
    numbers.push_back(valueAs(isVarying(offset), stores[k]));
  ElementAccess memory(function, operations, destination.type);
  Value *address = addressOf(destination);
  if (numbers.size() > 1 && hasDistantLanes(destination))
    storeColumns(builder, laneAddresses(destination), flatten(numbers));
  else if (numbers.size() > 1)
    memory.storeInterleaved(address, numbers);
  else if (isLinear(offset) && strides[offset] != 1)
    memory.storeStrided(address, numbers[0], strides[offset]);
  else if (kernel.getBuffers()[destination.imm] == 'b' && isLinear(offset) &&
           isFloat(destination.type) &&
           lanes * itemSize(destination.type) >= function.machine.vectorBytes)
    memory.storePastCaches(address, numbers[0]);
  else
    memory.store(address, numbers[0]);
}

} // namespace dagplan::codegen
