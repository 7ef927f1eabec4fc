// Implements each operation on lists of constants, bit for bit as the generated
// code does.

#include "dagplan/Compiler/Scalar/Arithmetic.h"

#include "dagplan/Compiler/Scalar/Library.h"
#include "dagplan/Rules/Promotion.h"

#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cmath>

using namespace dagplan::dag;
using dagplan::rules::wrapInteger;

namespace dagplan::scalar {
namespace {

double asReal(int64_t bits) { return std::bit_cast<double>(bits); }

int64_t realBits(double value, DType type) {
  return std::bit_cast<int64_t>(
      type == DType::Float32 ? static_cast<float>(value) : value);
}

uint64_t power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base)
    if (exponent & 1)
      result *= base;
  return result;
}

template <typename T>
T floorDivide(T a, T b) {
  if (b == 0)
    return 0;
  if constexpr (std::is_signed_v<T>)
    return b == -1 ? static_cast<T>(-static_cast<uint64_t>(a))
                   : llvm::divideFloorSigned(a, b);
  return a / b;
}

/// Here and below, `each` applies a function of two values to the lists of
/// arguments. An operation of one argument ignores the second value.
template <typename Each>
bool compare(Opcode op, Each each) {
  switch (op) {
  case Opcode::Eq:
    return each(std::equal_to<>());
  case Opcode::Ne:
    return each(std::not_equal_to<>());
  case Opcode::Lt:
    return each(std::less<>());
  case Opcode::Le:
    return each(std::less_equal<>());
  default:
    return false;
  }
}

template <typename T, typename Each>
bool applyInteger(Opcode op, uint64_t width, Each each) {
  using U = uint64_t;
  switch (op) {
  case Opcode::Add:
    return each([](U a, U b) { return a + b; });
  case Opcode::Sub:
    return each([](U a, U b) { return a - b; });
  case Opcode::Mul:
    return each([](U a, U b) { return a * b; });
  case Opcode::FloorDiv:
    return each(floorDivide<T>);
  case Opcode::Mod:
    return each([](T a, T b) -> U {
      return b == 0 ? 0 : U(a) - U(floorDivide(a, b)) * U(b);
    });
  case Opcode::Fmod:
    return each([](T a, T b) -> T {
      return b == 0 || (std::is_signed_v<T> && b == T(-1)) ? 0 : a % b;
    });
  case Opcode::Sign:
    return each([](T a, T) { return a > 0 ? 1 : -int(a != 0); });
  case Opcode::Pow:
    return each(power);
  case Opcode::Min:
    return each([](T a, T b) { return std::min(a, b); });
  case Opcode::Max:
    return each([](T a, T b) { return std::max(a, b); });
  case Opcode::Shl:
    return each([=](U a, U b) { return b < width ? a << b : 0; });
  case Opcode::Shr:
    return each([=](T a, U b) { return b < width ? a >> b : a >> 63 >> 1; });
  case Opcode::And:
    return each(std::bit_and<>());
  case Opcode::Or:
    return each(std::bit_or<>());
  case Opcode::Xor:
    return each(std::bit_xor<>());
  case Opcode::Neg:
    return each([](U a, U) { return -a; });
  case Opcode::Abs:
    return each([](T a, T) { return a > 0 ? U(a) : -U(a); });
  case Opcode::Not:
    return each([=](U a, U) { return width == 1 ? a ^ 1 : ~a; });
  default:
    return compare(op, each);
  }
}

template <typename Each>
bool applyReal(Opcode op, Each each) {
  switch (op) {
  case Opcode::Add:
    return each(std::plus<>());
  case Opcode::Sub:
    return each(std::minus<>());
  case Opcode::Mul:
    return each(std::multiplies<>());
  case Opcode::Div:
    return each(std::divides<>());
  case Opcode::Fmod:
    return each([](double a, double b) { return std::fmod(a, b); });
  case Opcode::Sqrt:
    return each([](double a, double) { return std::sqrt(a); });
  case Opcode::Min:
    return each(
        [](double a, double b) { return a < b || std::isnan(a) ? a : b; });
  case Opcode::Max:
    return each(
        [](double a, double b) { return a > b || std::isnan(a) ? a : b; });
  case Opcode::Neg:
    return each([](double a, double) { return -a; });
  case Opcode::Abs:
    return each([](double a, double) { return std::fabs(a); });
  case Opcode::IsNan:
    return each([](double a, double) { return std::isnan(a); });
  default:
    return compare(op, each);
  }
}

void wrapAll(llvm::MutableArrayRef<int64_t> values, DType type) {
  if (itemSize(type) < 8)
    for (int64_t &value : values)
      value = wrapInteger(value, type);
}

template <typename T>
int64_t integerToReal(T value, DType type) {
  // Convert directly to float, because going through double would round twice.
  return realBits(type == DType::Float32 ? static_cast<float>(value)
                                         : static_cast<double>(value),
                  type);
}

bool cast(DType to, DType from, const int64_t *values,
          llvm::MutableArrayRef<int64_t> results) {
  if (!isFloat(from) && !isFloat(to)) {
    std::copy_n(values, results.size(), results.begin());
    wrapAll(results, to);
    return true;
  }
  for (auto [k, result] : llvm::enumerate(results)) {
    double real = asReal(values[k]);
    if (from == DType::UInt64)
      result = integerToReal(static_cast<uint64_t>(values[k]), to);
    else if (!isFloat(from))
      result = integerToReal(values[k], to);
    else if (isFloat(to))
      result = realBits(real, to);
    else if (to == DType::Bool)
      result = real != 0;
    else if (std::fabs(real) < 0x1p63 &&
             wrapInteger(int64_t(real), to) == int64_t(real))
      result = static_cast<int64_t>(real);
    else
      return false;
  }
  return true;
}

int64_t bitcast(int64_t value, DType to, DType from) {
  if (from == DType::Float32)
    return wrapInteger(std::bit_cast<int32_t>(float(asReal(value))), to);
  return to == DType::Float32
             ? realBits(std::bit_cast<float>(int32_t(value)), to)
             : value;
}

int64_t multiplyAdd(double a, double b, double c, DType type) {
  return realBits(type == DType::Float32
                      ? std::fma(float(a), float(b), float(c))
                      : std::fma(a, b, c),
                  type);
}

// NOLINTBEGIN(misc-no-recursion): a routine calls no library function.
/// Computes `count` values for each instruction of a routine's body.
std::vector<int64_t>
runBody(const Expr &body, llvm::ArrayRef<const int64_t *> args, size_t count) {
  std::vector<int64_t> values(body.instrs.size() * count);
  for (auto [id, instr] : llvm::enumerate(body.instrs)) {
    auto own = llvm::MutableArrayRef(values).slice(id * count, count);
    llvm::SmallVector<const int64_t *, 3> operands;
    for (InstrId arg : instr.args)
      operands.push_back(&values[arg * count]);
    if (instr.op == Opcode::Const)
      llvm::fill(own, instr.imm);
    else if (instr.op == Opcode::Operand)
      std::copy_n(args[instr.imm], count, own.begin());
    else if (instr.op == Opcode::At)
      for (size_t k = 0; k < count; ++k)
        own[k] = realBits(routineTable()[operands[0][k]], instr.type);
    else if (!apply(instr.op, instr.type, body[instr.args.back()].type,
                    operands, own))
      llvm_unreachable("a routine uses only what can be computed here");
  }
  return values;
}

void runRoutine(const Routine &routine, llvm::ArrayRef<const int64_t *> args,
                llvm::MutableArrayRef<int64_t> results) {
  size_t count = results.size();
  std::vector<int64_t> usual = runBody(routine.usual, args, count);
  std::vector<int64_t> rare;
  for (size_t k = 0; k < count; ++k) {
    if (!routine.rare || !usual[routine.usual.results[1] * count + k]) {
      results[k] = usual[routine.usual.results[0] * count + k];
      continue;
    }
    if (rare.empty())
      rare = runBody(*routine.rare, args, count);
    results[k] = rare[routine.rare->results[0] * count + k];
  }
}

} // namespace

bool apply(Opcode op, DType type, DType argType,
           llvm::ArrayRef<const int64_t *> args,
           llvm::MutableArrayRef<int64_t> results) {
  assert(!args.empty());
  if (isComplex(type) || isComplex(argType))
    return false;
  const int64_t *a = args.front();
  const int64_t *b = args.back();
  if (op == Opcode::Cast)
    return cast(type, argType, a, results);
  if (op == Opcode::Select) {
    for (size_t k = 0; k < results.size(); ++k)
      results[k] = a[k] ? args[1][k] : b[k];
    return true;
  }
  if (op == Opcode::Bitcast || op == Opcode::MulAdd) {
    for (size_t k = 0; k < results.size(); ++k)
      results[k] = op == Opcode::Bitcast
                       ? bitcast(a[k], type, argType)
                       : multiplyAdd(asReal(a[k]), asReal(args[1][k]),
                                     asReal(b[k]), type);
    return true;
  }
  if (isFloat(argType) && isLibraryFunction(op)) {
    runRoutine(routineFor(op, argType, /*hasFma=*/true), args, results);
    return true;
  }
  if (isFloat(argType))
    return applyReal(op, [&](auto function) {
      for (size_t k = 0; k < results.size(); ++k) {
        auto value = function(asReal(a[k]), asReal(b[k]));
        results[k] = type == DType::Bool ? value != 0 : realBits(value, type);
      }
      return true;
    });
  auto each = [&]<typename T>(T) {
    return [&](auto function) {
      for (size_t k = 0; k < results.size(); ++k)
        results[k] = static_cast<int64_t>(function(T(a[k]), T(b[k])));
      wrapAll(results, type);
      return true;
    };
  };
  uint64_t width = argType == DType::Bool ? 1 : 8 * itemSize(argType);
  return isSigned(argType)
             ? applyInteger<int64_t>(op, width, each(int64_t{}))
             : applyInteger<uint64_t>(op, width, each(uint64_t{}));
}
// NOLINTEND(misc-no-recursion)

bool dependsOnFma(const Instr &instr) {
  return instr.op == Opcode::MulAdd ||
         (isFloat(instr.type) && isLibraryFunction(instr.op));
}

bool mayReorder(const Instr &reduce) {
  return Opcode(reduce.imm) != Opcode::Mul || !isInexact(reduce.type);
}

bool sumsProducts(const Expr &expr, const Instr &reduce) {
  return Opcode(reduce.imm) == Opcode::Add && isInexact(reduce.type) &&
         expr[reduce.args[1]].op == Opcode::Mul;
}

Instr reductionIdentity(Opcode op, DType type) {
  assert(hasTrait(op, rules::Reduces));
  Instr identity{Opcode::Const, type};
  bool isExtremum = op == Opcode::Min || op == Opcode::Max;
  if (isInexact(type)) {
    double extreme = op == Opcode::Min ? INFINITY : -INFINITY;
    identity.imm = realBits(isExtremum ? extreme : op == Opcode::Mul, type);
    identity.imag = isComplex(type) && isExtremum ? identity.imm : 0;
  } else if (isExtremum && isSigned(type)) {
    int64_t bits = 8 * itemSize(type);
    identity.imm =
        op == Opcode::Min ? llvm::maxIntN(bits) : llvm::minIntN(bits);
  } else if (op == Opcode::Min || op == Opcode::And) {
    identity.imm = wrapInteger(-1, type);
  } else {
    identity.imm = op == Opcode::Mul;
  }
  return identity;
}

int64_t costOf(const Instr &instr) {
  const rules::OpcodeInfo &info = infoOf(instr.op);
  return isInexact(instr.type) ? info.cost : info.integerCost;
}

} // namespace dagplan::scalar
