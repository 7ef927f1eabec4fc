// Computes complex operations, remainders of floats and casts beyond an
// integer's range, as NumPy does up to rounding.

#include "Lanes.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Support/Fail.h"

#include <numbers>

using dagplan::dag::Opcode;

namespace dagplan::origin {
namespace {

/// Returns the quotient and the remainder of Python's `divmod`.
std::pair<double, double> divideFloats(double a, double b) {
  double remainder = std::fmod(a, b);
  if (b == 0)
    return {a / b, remainder};
  double quotient = (a - remainder) / b;
  if (remainder != 0 && (b < 0) != (remainder < 0))
    return {std::round(quotient - 1), remainder + b};
  return {std::round(quotient),
          remainder == 0 ? std::copysign(0.0, b) : remainder};
}

/// Complex numbers are ordered by their real parts first.
bool compareComplex(Opcode op, Inexact a, Inexact b) {
  bool isOrdered =
      finitenessOf(a) != Finiteness::Nan && finitenessOf(b) != Finiteness::Nan;
  bool isLess = isOrdered &&
                std::pair(a.real(), a.imag()) < std::pair(b.real(), b.imag());
  switch (op) {
  case Opcode::Eq:
    return a == b;
  case Opcode::Ne:
    return a != b;
  case Opcode::Lt:
    return isLess;
  case Opcode::Le:
    return isLess || a == b;
  case Opcode::IsNan:
    return finitenessOf(a) == Finiteness::Nan;
  case Opcode::IsInf:
    return std::isinf(a.real()) || std::isinf(a.imag());
  case Opcode::IsFinite:
    return finitenessOf(a) == Finiteness::Finite;
  default:
    assert(op == Opcode::Cast);
    return a != 0.0;
  }
}

/// An operation of one argument ignores `b`.
template <typename T>
Inexact applyInexact(Opcode op, std::complex<T> a, std::complex<T> b) {
  using Complex = std::complex<T>;
  constexpr T ln2 = std::numbers::ln2_v<T>;
  switch (op) {
  case Opcode::FloorDiv:
    return divideFloats(a.real(), b.real()).first;
  case Opcode::Mod:
    return divideFloats(a.real(), b.real()).second;
  case Opcode::Cast:
  case Opcode::Real:
    return a;
  case Opcode::Imag:
    return a.imag();
  case Opcode::Complex:
    return Complex(a.real(), b.real());
  case Opcode::Conj:
    return std::conj(a);
  case Opcode::Neg:
    return -a;
  case Opcode::Add:
    return a + b;
  case Opcode::Sub:
    return a - b;
  case Opcode::Mul:
    // C++'s product would turn some NaNs back into infinities.
    return Complex(a.real() * b.real() - a.imag() * b.imag(),
                   a.real() * b.imag() + a.imag() * b.real());
  case Opcode::Div:
    return b == T(0) ? a / T(0) : a / b;
  case Opcode::Min:
  case Opcode::Max:
    return finitenessOf(a) == Finiteness::Nan ||
                   (op == Opcode::Min ? compareComplex(Opcode::Lt, a, b)
                                      : compareComplex(Opcode::Lt, b, a))
               ? a
               : b;
  case Opcode::Abs:
    return std::abs(a);
  case Opcode::Sign:
    return a == T(0) ? a : a / std::abs(a);
  case Opcode::Round:
    return Complex(std::rint(a.real()), std::rint(a.imag()));
  case Opcode::Pow:
    if (b == T(0))
      return 1;
    if (a == T(0))
      return b.real() > 0 ? Complex(0) : Complex(NAN, NAN);
    return std::pow(a, b);
  case Opcode::Sqrt:
    return std::sqrt(a);
  case Opcode::Exp:
    return std::exp(a);
  case Opcode::Exp2:
    return std::exp(a * ln2);
  case Opcode::Expm1:
    return std::exp(a) - T(1);
  case Opcode::Log:
    return std::log(a);
  case Opcode::Log2:
    return std::log(a) / ln2;
  case Opcode::Log10:
    return std::log10(a);
  case Opcode::Log1p:
    return std::log(a + T(1));
  case Opcode::Sin:
    return std::sin(a);
  case Opcode::Cos:
    return std::cos(a);
  case Opcode::Tan:
    return std::tan(a);
  case Opcode::Asin:
    return std::asin(a);
  case Opcode::Acos:
    return std::acos(a);
  case Opcode::Atan:
    return std::atan(a);
  case Opcode::Sinh:
    return std::sinh(a);
  case Opcode::Cosh:
    return std::cosh(a);
  case Opcode::Tanh:
    return std::tanh(a);
  case Opcode::Asinh:
    return std::asinh(a);
  case Opcode::Acosh:
    return std::acosh(a);
  case Opcode::Atanh:
    return std::atanh(a);
  default:
    fail("the function '", opcodeName(op),
         "' of complex numbers cannot be evaluated");
  }
}

void applyToLane(Opcode op, const Lanes &a, const Lanes &b, Lanes &result,
                 size_t k) {
  if (op == Opcode::Cast && (!isInexact(a.type) || isInteger(result.type))) {
    // The value of a float that the integer cannot hold is unspecified.
    if (!scalar::apply(op, realType(result.type), realType(a.type),
                       {&a.real[k]}, result.real[k]))
      result.real[k] = 0;
    if (isComplex(result.type))
      result.imag[k] = 0;
  } else if (result.type == DType::Bool) {
    result.real[k] = compareComplex(op, a.at(k), b.at(k));
  } else if (realType(a.type) == DType::Float32) {
    result.set(k, applyInexact(op, std::complex<float>(a.at(k)),
                               std::complex<float>(b.at(k))));
  } else {
    result.set(k, applyInexact(op, a.at(k), b.at(k)));
  }
}

} // namespace

void Lanes::set(size_t k, Inexact value) {
  if (realType(type) == DType::Float32)
    value = std::complex<float>(value);
  real[k] = std::bit_cast<int64_t>(value.real());
  if (!imag.empty())
    imag[k] = std::bit_cast<int64_t>(value.imag());
}

void Lanes::copyLane(size_t k, const Lanes &from) {
  real[k] = from.real[k];
  if (!imag.empty())
    imag[k] = from.imag[k];
  if (!from.origins.empty())
    setOrigin(k, from.origins[k]);
}

void applyToLanes(Opcode op, llvm::ArrayRef<const Lanes *> args, Lanes &result,
                  size_t count) {
  llvm::SmallVector<const int64_t *, 3> parts;
  for (const Lanes *arg : args)
    parts.push_back(arg->real.data());
  if (scalar::apply(op, result.type, args.front()->type, parts,
                    {result.real.data(), count}))
    return;
  for (size_t k = 0; k < count; ++k)
    applyToLane(op, *args.front(), *args.back(), result, k);
}

} // namespace dagplan::origin
