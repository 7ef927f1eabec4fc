// Floating-point arithmetic, with PTX's rounding modes, flushing to zero and
// saturation.

#include "Floats.h"
#include "Warp.h"

#include <cfenv>
#include <cmath>

namespace standin {
namespace {

template <typename T, auto Compute>
void floatwise(Warp &warp, const Instruction &instruction) {
  lanewise<[](Type, uint64_t a, uint64_t b, uint64_t c) {
    return bitsOf(T(Compute(as<T>(a), as<T>(b), as<T>(c))));
  }>(warp, instruction);
}

struct FloatOperation {
  std::string_view name;
  int sources;
  Handler f32, f64;
};

template <auto Compute>
constexpr FloatOperation operation(std::string_view name, int sources) {
  return {name, sources, floatwise<float, Compute>, floatwise<double, Compute>};
}

/// Ignores an operand that is NaN, and takes -0 to be less than +0.
auto minimum(auto a, auto b) {
  return std::isnan(a) || b < a || (a == b && std::signbit(b)) ? b : a;
}

/// Of two NaNs, the host keeps whichever its compiler has put first, and that
/// can differ from lane to lane. Equal threads must get equal bits.
template <typename T>
T withOneNan(T result) {
  return std::isnan(result) ? T(NAN) : result;
}

#define OPERATION(name, sources, value)                                        \
  operation<[](auto a, auto b, auto c) { return value; }>(name, sources)
constexpr FloatOperation floatOperations[] = {
    OPERATION("add", 2, withOneNan(a + b)),
    OPERATION("sub", 2, a - b),
    OPERATION("mul", 2, withOneNan((a * b))),
    OPERATION("div", 2, a / b),
    OPERATION("fma", 3, withOneNan(std::fma(a, b, c))),
    OPERATION("neg", 1, -a),
    OPERATION("abs", 1, std::abs(a)),
    OPERATION("copysign", 2, std::copysign(b, a)),
    OPERATION("min", 2, minimum(a, b)),
    OPERATION("max", 2, -minimum(-a, -b)),
    OPERATION("min.NaN", 2, std::isunordered(a, b) ? NAN : minimum(a, b)),
    OPERATION("max.NaN", 2, std::isunordered(a, b) ? NAN : -minimum(-a, -b)),
    OPERATION("rcp", 1, 1 / a),
    OPERATION("sqrt", 1, std::sqrt(a)),
    OPERATION("rsqrt", 1, 1 / std::sqrt(double(a))),
    OPERATION("ex2", 1, std::exp2(a)),
    OPERATION("lg2", 1, std::log2(a)),
    OPERATION("sin", 1, std::sin(a)),
    OPERATION("cos", 1, std::cos(a)),
    OPERATION("tanh", 1, std::tanh(a))};
constexpr FloatOperation saturation = OPERATION("sat", 1,
                                                a > 1   ? 1
                                                : a > 0 ? a
                                                        : 0);
#undef OPERATION

/// Flushes a subnormal number to zero. For f64, only the coarse approximations
/// have .ftz, and they ignore the lower 32 bits and leave them zero.
uint64_t flush(Type type, uint64_t a, uint64_t, uint64_t) {
  if (type.bits == 32)
    return a & 0x7f800000 ? a : a & 0x80000000;
  return a & (a >> 52 & 0x7ff ? ~0ULL << 32 : 1ULL << 63);
}

} // namespace

void takeRounding(Statement &statement) {
  statement.take("rn");
  int mode = statement.takeOneOf({"rz", "rm", "rp"});
  if (mode >= 0)
    statement.instruction.rounding =
        std::array{FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[mode];
}

void emitFloat(Statement &statement, Handler run, Type source, Type result) {
  Instruction &instruction = statement.instruction;
  bool flushesToZero = statement.take("ftz");
  auto flushes = [&](Type type) {
    return flushesToZero && type.kind == Type::Float &&
           (type.bits == 32 || statement.name != "cvt");
  };
  if (flushes(source))
    for (int index = 0; index < instruction.sourceCount; ++index) {
      Operand flushed = statement.builder.newRegister();
      statement.emitStep(lanewise<flush>, source, flushed,
                         instruction.sources[index]);
      instruction.sources[index] = flushed;
    }
  statement.emit(run);
  Operand value = instruction.results[0];
  if (flushes(result))
    statement.emitStep(lanewise<flush>, result, value, value);
  if (result.kind == Type::Float && statement.take("sat"))
    statement.emitStep(result.bits == 32 ? saturation.f32 : saturation.f64,
                       result, value, value);
}

bool decodeFloatArithmetic(Statement &statement) {
  if (!statement.hasFloatType())
    return false;
  std::string name(statement.name);
  if (statement.take("NaN"))
    name += ".NaN";
  for (const FloatOperation &each : floatOperations)
    if (each.name == name) {
      Type type = statement.withOperands(each.sources).type =
          statement.takeType();
      takeRounding(statement);
      // An exact result is within the bounds of any approximation.
      statement.takeOneOf({"approx", "full"});
      emitFloat(statement, type.bits == 32 ? each.f32 : each.f64, type, type);
      return true;
    }
  return false;
}

} // namespace standin
