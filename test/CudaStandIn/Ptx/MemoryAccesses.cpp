// Loads, stores, atomics and fences. The first source of each access is the
// base of its address.

#include "KernelMemory.h"
#include "Statement.h"
#include "Warp.h"

#include <algorithm>
#include <cstring>

namespace standin {
namespace {

template <typename T>
void load(Warp &warp, const Instruction &instruction) {
  KernelMemory::Places places =
      warp.memory->read(warp, instruction, sizeof(T) * instruction.resultCount);
  for (int index = 0; index < instruction.resultCount; ++index) {
    Lanes &result = warp.registers[instruction.results[index].index];
    warp.forEachActive([&, type = instruction.type](int lane) {
      T value;
      std::memcpy(&value, places[lane] + index * sizeof(T), sizeof(T));
      result[lane] = type.extend(value);
    });
  }
}

/// All lanes see the same kernel parameters, so one of them reads for all.
template <typename T>
void loadUniform(Warp &warp, const Instruction &instruction) {
  Mask active = warp.active;
  warp.active &= -active;
  load<T>(warp, instruction);
  warp.active = active;
  for (int index = 0; index < instruction.resultCount; ++index) {
    uint64_t value = warp[instruction.results[index]][warp.lane];
    setLanes(warp, instruction.results[index], [&](int) { return value; });
  }
}

template <typename T>
void store(Warp &warp, const Instruction &instruction) {
  int count = instruction.sourceCount - 1;
  std::array<T, 4 * warpSize> values;
  for (int index = 0; index < count; ++index)
    for (int lane = 0; lane < warpSize; ++lane)
      values[lane * count + index] = warp[instruction.sources[index + 1]][lane];
  warp.memory->write(warp, instruction, sizeof(T) * count, values.data());
}

enum Atomic : uint8_t {
  Add,
  Min,
  Max,
  And,
  Or,
  Xor,
  Exchange,
  Swap,
  Increment
};

uint64_t update(Atomic atomic, Type type, uint64_t old, uint64_t b,
                uint64_t c) {
  switch (atomic) {
  case Add:
    if (type.kind != Type::Float)
      return old + b;
    return type.bits == 32 ? bitsOf(as<float>(old) + as<float>(b))
                           : bitsOf(as<double>(old) + as<double>(b));
  case Min:
    return type.rank(b) < type.rank(old) ? b : old;
  case Max:
    return type.rank(b) > type.rank(old) ? b : old;
  case And:
    return old & b;
  case Or:
    return old | b;
  case Xor:
    return old ^ b;
  case Exchange:
    return b;
  case Swap:
    return old == type.truncate(b) ? c : old;
  case Increment:
    return old >= type.truncate(b) ? 0 : old + 1;
  }
}

/// The second source is the constant that names the operation.
void updateAtomically(Warp &warp, const Instruction &instruction) {
  size_t bytes = instruction.type.bytes();
  std::array<std::byte, sizeof(Lanes)> values;
  warp.forEachActive([&](int lane) {
    auto source = [&](int index) {
      return warp[instruction.sources[index]][lane];
    };
    warp.active = 1U << lane;
    uint64_t old = 0;
    std::memcpy(&old, warp.memory->read(warp, instruction, bytes)[lane], bytes);
    uint64_t value =
        update(Atomic(source(1)), instruction.type, old, source(2), source(3));
    std::memcpy(&values[lane * bytes], &value, bytes);
    warp.memory->write(warp, instruction, bytes, values.data());
    if (instruction.resultCount)
      warp.registers[instruction.results[0].index][lane] = old;
  });
}

/// Drops the modifiers for ordering, scope and caching. The interpreter makes
/// one access at a time, which is stronger than any of them.
void takeHints(Statement &statement) {
  statement.instruction.isVolatile =
      statement.takeOneOf(
          {"volatile", "relaxed", "acquire", "release", "acq_rel", "sc"}) >= 0;
  statement.takeOneOf({"cta", "gpu", "gl", "sys"});
  statement.takeOneOf({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  std::erase_if(statement.modifiers, [](std::string_view modifier) {
    return modifier.starts_with("L1") || modifier.starts_with("L2");
  });
}

void addAddress(Statement &statement, const Argument &address) {
  statement.addSources(address);
  statement.instruction.from = {.bits = address.type.bits};
  statement.instruction.detail = address.offset;
}

void noteStore(Kernel &kernel, Space space, int bytes) {
  if (space == Space::Shared || space == Space::Generic)
    kernel.sharedStoreBytes = std::min(kernel.sharedStoreBytes, bytes);
  if (space == Space::Global || space == Space::Generic)
    kernel.globalStoreBytes = std::min(kernel.globalStoreBytes, bytes);
}

bool decodeLoadOrStore(Statement &statement, bool isLoad) {
  Instruction &instruction = statement.instruction;
  Kernel &kernel = statement.builder.kernel;
  statement.requireArguments(2);
  const Argument &values = statement.arguments[isLoad ? 0 : 1];
  addAddress(statement, statement.arguments[isLoad ? 1 : 0]);
  int size = std::countr_zero<unsigned>(instruction.type.bytes());
  if (isLoad) {
    statement.addResults(values);
    instruction.isNonCoherent = statement.take("nc");
    Operand base = instruction.sources[0];
    bool isUniform =
        !base.isRegister && kernel.constants[base.index][0] >= parameterWindow;
    statement.emit(isUniform
                       ? std::array{loadUniform<uint8_t>, loadUniform<uint16_t>,
                                    loadUniform<uint32_t>,
                                    loadUniform<uint64_t>}[size]
                       : std::array{load<uint8_t>, load<uint16_t>,
                                    load<uint32_t>, load<uint64_t>}[size]);
  } else {
    statement.addSources(values);
    noteStore(kernel, instruction.space,
              instruction.type.bytes() * values.parts.size());
    statement.emit(std::array{store<uint8_t>, store<uint16_t>, store<uint32_t>,
                              store<uint64_t>}[size]);
  }
  return values.parts.size() == 1U << (statement.takeOneOf({"v2", "v4"}) + 1);
}

bool decodeAtomic(Statement &statement, bool hasResult) {
  Instruction &instruction = statement.instruction;
  int atomic = statement.takeOneOf(
      {"add", "min", "max", "and", "or", "xor", "exch", "cas", "inc"});
  statement.requireArguments(hasResult + 2 + (atomic == Swap));
  if (hasResult)
    statement.addResults(statement.arguments[0]);
  addAddress(statement, statement.arguments[hasResult]);
  statement.addSources({{statement.builder.constant(atomic)}});
  for (size_t index = hasResult + 1; index < statement.arguments.size();
       ++index)
    statement.addSources(statement.arguments[index]);
  instruction.isVolatile = true;
  noteStore(statement.builder.kernel, instruction.space,
            instruction.type.bytes());
  statement.emit(updateAtomically);
  return atomic >= 0;
}

} // namespace

bool decodeMemoryAccess(Statement &statement) {
  std::string_view name = statement.name;
  bool isFence = name == "membar" || name == "fence";
  bool isAtomic = name == "atom" || name == "red";
  if (!isFence && !isAtomic && name != "ld" && name != "st" &&
      name != "prefetch")
    return false;
  takeHints(statement);
  statement.instruction.space = statement.takeSpace();
  statement.builder.kernel.hasFences |= isFence;
  if (isFence || name == "prefetch")
    return true;
  statement.instruction.type = statement.takeType();
  return isAtomic ? decodeAtomic(statement, name == "atom")
                  : decodeLoadOrStore(statement, name == "ld");
}

} // namespace standin
