// Emits the loads, stores and prefetches of a loop nest. How the lanes lie in
// memory decides between a plain access, a shuffle and a gather.

#include "NestValues.h"

#include "Compiler/Target/LLVM/EmitterSupport.h"
#include "ElementAccess.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;
using namespace dagplan::dag;

namespace dagplan::codegen {

using Values = KernelFunction::Values;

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
