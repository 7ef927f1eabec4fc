// Integer arithmetic and bit operations, including those that carry.

#include "Statement.h"
#include "Warp.h"

#include <algorithm>

namespace standin {
namespace {

using Word = uint64_t;

Word multiplyHigh(Type type, Word a, Word b) {
  a = type.extend(a);
  b = type.extend(b);
  if (type.bits < 64)
    return a * b >> type.bits;
  return type.kind == Type::Signed ? __int128_t(int64_t(a)) * int64_t(b) >> 64
                                   : Word(__uint128_t(a) * b >> 64);
}

/// PTX leaves division by zero unspecified, so it gives a conspicuous value
/// here.
Word divide(Type type, Word a, Word b, bool wantsRemainder) {
  a = type.extend(a);
  b = type.extend(b);
  if (b == 0)
    return 0x5bad5bad5bad5bad;
  Word quotient = type.kind != Type::Signed ? a / b
                  : b == ~0ULL              ? -a
                                            : int64_t(a) / int64_t(b);
  return wantsRemainder ? a - quotient * b : quotient;
}

Word shiftRight(Type type, Word a, uint32_t amount) {
  if (type.kind == Type::Signed)
    return int64_t(type.extend(a)) >> std::min(amount, 63U);
  return amount < 64 ? type.truncate(a) >> amount : 0;
}

Word lowBits(Word count) { return count < 64 ? (1ULL << count) - 1 : ~0ULL; }

Word extractField(Type type, Word a, uint8_t position, uint8_t length) {
  if (length == 0)
    return 0;
  return Type{type.kind, std::min(length, type.bits)}.extend(
      shiftRight(type, a, position));
}

void insertField(Warp &warp, const Instruction &instruction) {
  setLanes(warp, instruction.results[0], [&](int lane) {
    auto source = [&](int index) {
      return warp[instruction.sources[index]][lane];
    };
    uint8_t position = source(2), length = source(3);
    if (position >= 64)
      return source(1);
    Word field = lowBits(length) << position;
    return (source(1) & ~field) | (source(0) << position & field);
  });
}

Word join(Word low, Word high) { return high << 32 | uint32_t(low); }

Word permuteBytes(Word bytes, Word selectors) {
  Word result = 0;
  for (int index = 0; index < 4; ++index, selectors >>= 4) {
    uint8_t byte = bytes >> (selectors & 7) * 8;
    result |= Word(selectors & 8 ? (byte >> 7) * 0xff : byte) << index * 8;
  }
  return result;
}

Word leadingZeros(Type type, Word a) {
  return type.bits - std::bit_width(type.truncate(a));
}

struct IntegerOperation {
  /// An operation is identified by its name and the modifiers in `variant`.
  std::string_view name;
  std::array<std::string_view, 2> variant;
  int sources;
  Handler run;
};

#define COMPUTE(value)                                                         \
  lanewise<[](Type t, Word a, Word b, Word c) { return value; }>
const IntegerOperation operations[] = {
    {"add", {}, 2, COMPUTE(a + b)},
    {"sub", {}, 2, COMPUTE(a - b)},
    {"neg", {}, 1, COMPUTE(-a)},
    {"abs", {}, 1, COMPUTE(int64_t(t.extend(a)) < 0 ? -a : a)},
    {"min", {}, 2, COMPUTE(t.rank(a) < t.rank(b) ? a : b)},
    {"max", {}, 2, COMPUTE(t.rank(a) > t.rank(b) ? a : b)},
    {"mul", {"lo"}, 2, COMPUTE((a * b))},
    {"mul", {"hi"}, 2, COMPUTE(multiplyHigh(t, a, b))},
    {"mul", {"wide"}, 2, COMPUTE(t.extend(a) * t.extend(b))},
    {"mad", {"lo"}, 3, COMPUTE((a * b) + c)},
    {"mad", {"hi"}, 3, COMPUTE(multiplyHigh(t, a, b) + c)},
    {"mad", {"wide"}, 3, COMPUTE(t.extend(a) * t.extend(b) + c)},
    {"div", {}, 2, COMPUTE(divide(t, a, b, false))},
    {"rem", {}, 2, COMPUTE(divide(t, a, b, true))},
    {"and", {}, 2, COMPUTE((a & b))},
    {"or", {}, 2, COMPUTE(a | b)},
    {"xor", {}, 2, COMPUTE(a ^ b)},
    {"not", {}, 1, COMPUTE(~a)},
    {"shl", {}, 2, COMPUTE(uint32_t(b) < 64 ? a << uint32_t(b) : 0)},
    {"shr", {}, 2, COMPUTE(shiftRight(t, a, b))},
    {"shf", {"l", "wrap"}, 3, COMPUTE(join(a, b) << (c & 31) >> 32)},
    {"shf", {"r", "wrap"}, 3, COMPUTE(join(a, b) >> (c & 31))},
    {"bfe", {}, 3, COMPUTE(extractField(t, a, b, c))},
    {"bfi", {}, 4, insertField},
    {"prmt", {}, 3, COMPUTE(permuteBytes(join(a, b), c))},
    {"popc", {}, 1, COMPUTE(std::popcount(t.truncate(a)))},
    {"clz", {}, 1, COMPUTE(leadingZeros(t, a))},
    {"brev", {}, 1, COMPUTE(__builtin_bitreverse64(a) >> (64 - t.bits))},
    {"bfind",
     {"shiftamt", "u32"},
     1,
     COMPUTE(uint32_t(a) ? std::countl_zero(uint32_t(a)) : -1)}};
#undef COMPUTE

enum CarryUse : uint8_t { ReadsCarry = 1, WritesCarry = 2, Subtracts = 4 };

void addWithCarry(Warp &warp, const Instruction &instruction) {
  Type type = instruction.type;
  Lanes &carry = warp.registers[Carry];
  warp.forEachActive([&](int lane) {
    __uint128_t a = type.truncate(warp[instruction.sources[0]][lane]),
                b = type.truncate(warp[instruction.sources[1]][lane]);
    if (instruction.detail & ReadsCarry)
      b += carry[lane] & 1;
    __uint128_t sum = instruction.detail & Subtracts ? a - b : a + b;
    if (instruction.detail & WritesCarry)
      carry[lane] = sum >> type.bits;
    warp.registers[instruction.results[0].index][lane] = sum;
  });
}

bool decodeCarryArithmetic(Statement &statement, int use) {
  std::string_view name = statement.name.substr(0, 3);
  if (name == "mad") {
    statement.requireArguments(4);
    std::vector<Argument> &arguments = statement.arguments;
    Argument product{{statement.builder.newRegister()}};
    Statement multiplication = statement;
    multiplication.name = "mul";
    multiplication.arguments = {product, arguments[1], arguments[2]};
    if (!decodeIntegerArithmetic(multiplication))
      return false;
    statement.takeOneOf({"lo", "hi"});
    arguments = {arguments[0], product, arguments[3]};
  } else if (name != "add" && name != "sub") {
    return false;
  }
  statement.withOperands(2).type = statement.takeType();
  statement.instruction.detail = use | (name == "sub" ? Subtracts : 0);
  statement.emit(addWithCarry);
  return true;
}

} // namespace

bool decodeIntegerArithmetic(Statement &statement) {
  std::string_view name = statement.name;
  int use = statement.take("cc") ? WritesCarry : 0;
  if (name == "addc" || name == "subc" || name == "madc")
    use |= ReadsCarry;
  if (use)
    return decodeCarryArithmetic(statement, use);

  auto isPresent = [&](std::string_view modifier) {
    return modifier.empty() ||
           std::ranges::count(statement.modifiers, modifier);
  };
  for (const IntegerOperation &each : operations)
    if (each.name == name && std::ranges::all_of(each.variant, isPresent)) {
      Type type = statement.withOperands(each.sources).type =
          statement.takeType();
      for (std::string_view modifier : each.variant)
        statement.take(modifier);
      statement.emit(each.run);
      return type.kind != Type::Float;
    }
  return false;
}

} // namespace standin
