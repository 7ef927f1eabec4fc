// The instructions that convert numbers and addresses: cvt and cvta.

#include "Floats.h"
#include "Warp.h"

#include <cmath>

namespace standin {
namespace {

void integerToInteger(Warp &warp, const Instruction &instruction) {
  const Lanes &a = warp[instruction.sources[0]];
  setLanes(warp, instruction.results[0],
           [&, to = instruction.type, from = instruction.from](int lane) {
             return to.extend(from.extend(a[lane]));
           });
}

template <typename T>
void integerToFloat(Warp &warp, const Instruction &instruction) {
  const Lanes &a = warp[instruction.sources[0]];
  setLanes(warp, instruction.results[0],
           [&, from = instruction.from](int lane) {
             uint64_t x = from.extend(a[lane]);
             // Zero avoids the host's unsigned conversion, which may round it
             // down to -0.
             return bitsOf(from.kind == Type::Signed || x == 0 ? T(int64_t(x))
                                                               : T(x));
           });
}

/// Saturates at the limits of `to`. The result for a NaN depends on both
/// widths.
uint64_t toInteger(double x, Type to, Type from) {
  uint64_t half = 1ULL << (to.bits - 1);
  if (std::isnan(x))
    return from.bits == 64 || to.bits == 64 ? to.extend(half) : 0;
  if (to.kind == Type::Signed)
    return x >= double(half)    ? half - 1
           : x <= -double(half) ? -half
                                : int64_t(x);
  return x >= 2 * double(half) ? to.truncate(~0ULL) : x <= 0 ? 0 : uint64_t(x);
}

/// `detail` says whether to round to an integer, in the current mode.
void fromFloat(Warp &warp, const Instruction &instruction) {
  const Lanes &a = warp[instruction.sources[0]];
  Type to = instruction.type, from = instruction.from;
  setLanes(warp, instruction.results[0], [&](int lane) {
    double x = from.bits == 32 ? as<float>(a[lane]) : as<double>(a[lane]);
    if (instruction.detail)
      x = std::nearbyint(x);
    if (to.kind != Type::Float)
      return toInteger(x, to, from);
    return to.bits == 32 ? bitsOf(float(x)) : bitsOf(x);
  });
}

void offsetAddress(Warp &warp, const Instruction &instruction) {
  const Lanes &a = warp[instruction.sources[0]];
  setLanes(warp, instruction.results[0],
           [&](int lane) { return a[lane] + instruction.detail; });
}

void decodeAddressConversion(Statement &statement) {
  Space space = statement.takeSpace();
  int64_t window = space == Space::Shared  ? sharedWindow
                   : space == Space::Local ? localWindow
                                           : 0;
  statement.take("u64");
  statement.withOperands(1).detail = statement.take("to") ? -window : window;
  statement.emit(offsetAddress);
}

} // namespace

bool decodeConversion(Statement &statement) {
  if (statement.name == "cvta") {
    decodeAddressConversion(statement);
    return true;
  }
  if (statement.name != "cvt")
    return false;
  Instruction &instruction = statement.withOperands(1);
  Type to = instruction.type = statement.takeType();
  Type from = instruction.from = statement.takeType();
  for (std::string_view &modifier : statement.modifiers)
    if (modifier.size() == 3 && modifier[0] == 'r' && modifier[2] == 'i') {
      modifier.remove_suffix(1);
      instruction.detail = 1;
    }
  takeRounding(statement);
  emitFloat(statement,
            from.kind == Type::Float ? fromFloat
            : to.kind != Type::Float ? integerToInteger
            : to.bits == 32          ? integerToFloat<float>
                                     : integerToFloat<double>,
            from, to);
  return true;
}

} // namespace standin
