// Emits the arithmetic of complex numbers, with NumPy's rounding and special
// cases.

#include "Operations.h"

#include "llvm/IR/Module.h"

#include <bit>
#include <numbers>

using namespace llvm;

namespace dagplan::codegen {

Value *Operations::isNan(Number value) {
  return builder.CreateFCmpUNO(value.real,
                               value.imag ? value.imag : value.real);
}

/// NumPy orders complex numbers by their real parts first.
Value *Operations::complexLess(Number a, Number b, bool orEqual) {
  Value *isLess = builder.CreateFCmpOLT(a.real, b.real);
  isLess = builder.CreateAnd(isLess, builder.CreateFCmpORD(a.imag, b.imag));
  Value *isTied = builder.CreateFCmpOEQ(a.real, b.real);
  Value *isLessIfTied = builder.CreateFCmp(
      orEqual ? CmpInst::FCMP_OLE : CmpInst::FCMP_OLT, a.imag, b.imag);
  return builder.CreateOr(isLess, builder.CreateAnd(isTied, isLessIfTied));
}

/// Uses Smith's method, which scales by the divisor's larger part to avoid
/// overflow.
Number Operations::complexDivision(Number a, Number b) {
  Type *type = a.real->getType();
  Value *realSize = real(Opcode::Abs, b.real, b.real);
  Value *imagSize = real(Opcode::Abs, b.imag, b.imag);
  Value *isRealLarger = builder.CreateFCmpOGE(realSize, imagSize);
  auto ordered = [&](Number x) {
    return select(isRealLarger, x, {x.imag, x.real});
  };
  Number divisor = ordered(b);
  Value *ratio = builder.CreateFDiv(divisor.imag, divisor.real);
  auto withRatio = [&](Number x) {
    return builder.CreateFAdd(x.real, builder.CreateFMul(x.imag, ratio));
  };
  Value *scale =
      builder.CreateFDiv(ConstantFP::get(type, 1), withRatio(divisor));
  Value *realPart = builder.CreateFMul(withRatio(ordered(a)), scale);
  // A term is negated and not the sum, whose zero would get the other sign and
  // so fall on the other side of the cut of `sqrt` and `log`.
  Value *imagPart = builder.CreateFMul(
      withRatio(ordered({a.imag, builder.CreateFNeg(a.real)})), scale);
  Value *zero = ConstantFP::get(type, 0);
  Value *isByZero = complex(Opcode::Eq, b, {zero, zero}).real;
  Number byZero{builder.CreateFDiv(a.real, zero),
                builder.CreateFDiv(a.imag, zero)};
  return select(isByZero, byZero, {realPart, imagPart});
}

/// NumPy multiplies out whole powers between -100 and 100, where cpow would be
/// many ulp off: its square of i is not real. Other powers are `otherwise`.
Number Operations::wholeComplexPower(Number base, Number exponent,
                                     Number otherwise) {
  constexpr unsigned limit = 100;
  Type *type = base.real->getType();
  Value *zero = ConstantFP::get(type, 0);
  Value *size = real(Opcode::Abs, exponent.real, exponent.real);
  Value *bits = cast(DType::Int32, DType::Float64, size);
  Number power = base;
  for (int bit = std::bit_width(limit) - 1; bit-- > 0;) {
    Number square = complex(Opcode::Mul, power, power);
    Number next =
        select(builder.CreateIsNotNull(builder.CreateAnd(bits, 1U << bit)),
               complex(Opcode::Mul, square, base), square);
    Value *hasHigherBit =
        builder.CreateIsNotNull(builder.CreateLShr(bits, bit + 1));
    power = select(hasHigherBit, next, base);
  }
  Value *isNegative = builder.CreateFCmpOLT(exponent.real, zero);
  power =
      select(isNegative,
             complexDivision({ConstantFP::get(type, 1), zero}, power), power);
  Value *isWhole = builder.CreateAnd(
      {builder.CreateFCmpOEQ(exponent.imag, zero),
       builder.CreateFCmpOLT(size, ConstantFP::get(type, limit)),
       builder.CreateFCmpOEQ(size, builder.CreateSIToFP(bits, type))});
  return select(isWhole, power, otherwise);
}

/// NumPy defines a power of 0 and the 0th power itself, where C's cpow leaves
/// them open.
Number Operations::complexPower(Number base, Number exponent) {
  Type *type = base.real->getType();
  Value *nan = ConstantFP::getNaN(type);
  Number zero{ConstantFP::get(type, 0), ConstantFP::get(type, 0)};
  Number general = wholeComplexPower(
      base, exponent, callComplexLibrary("pow", {base, exponent}));
  Number ofZero =
      select(builder.CreateFCmpOGT(exponent.real, zero.real), zero, {nan, nan});
  Number result = select(complex(Opcode::Eq, base, zero).real, ofZero, general);
  return select(complex(Opcode::Eq, exponent, zero).real,
                {ConstantFP::get(type, 1), zero.imag}, result);
}

/// Calls the C library's complex function for each lane, in double precision.
/// The ABI of every target passes and returns such a number as two doubles.
Number Operations::callComplexLibrary(StringRef name, ArrayRef<Number> args) {
  Type *type = args[0].real->getType();
  Type *wide = builder.getDoubleTy();
  auto *vector = dyn_cast<FixedVectorType>(type);
  FunctionCallee callee =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          ("c" + name).str(),
          FunctionType::get(StructType::get(wide, wide),
                            SmallVector<Type *>(2 * args.size(), wide),
                            /*isVarArg=*/false));
  Number result{PoisonValue::get(type), PoisonValue::get(type)};
  for (unsigned lane = 0; lane < (vector ? vector->getNumElements() : 1);
       ++lane) {
    SmallVector<Value *> parts;
    for (Number arg : args)
      for (Value *part : {arg.real, arg.imag})
        parts.push_back(builder.CreateFPCast(
            vector ? builder.CreateExtractElement(part, lane) : part, wide));
    CallInst *pair = builder.CreateCall(callee, parts);
    pair->setDoesNotAccessMemory();
    pair->setDoesNotThrow();
    for (auto [k, part] : enumerate(std::array{&result.real, &result.imag})) {
      Value *value = builder.CreateFPCast(builder.CreateExtractValue(pair, k),
                                          type->getScalarType());
      *part = vector ? builder.CreateInsertElement(*part, value, lane) : value;
    }
  }
  return result;
}

/// NumPy's sign is z / |z|. It is 0 at 0, and points along an infinite part if
/// there is only one.
Number Operations::complexSign(Number z) {
  Type *type = z.real->getType();
  Value *zero = ConstantFP::get(type, 0);
  Value *nan = ConstantFP::getNaN(type);
  Value *size = libraryFunction(Opcode::Hypot, {z.real, z.imag});
  Number direction =
      z.map([&](Value *part) { return builder.CreateFDiv(part, size); });
  Number isInfinite =
      z.map([&](Value *part) { return libraryFunction(Opcode::IsInf, part); });
  Number signs =
      z.map([&](Value *part) { return libraryFunction(Opcode::Sign, part); });
  direction = select(isInfinite.imag, {zero, signs.imag}, direction);
  direction = select(isInfinite.real,
                     select(isInfinite.imag, {nan, nan}, {signs.real, zero}),
                     direction);
  return select(builder.CreateFCmpOEQ(size, zero), {zero, zero}, direction);
}

/// Near 0 the real part comes from |1 + z|^2 - 1, which keeps the digits of z.
Number Operations::complexLog1p(Number z) {
  auto number = [&](double x) { return ConstantFP::get(z.real->getType(), x); };
  Value *shifted = builder.CreateFAdd(z.real, number(1));
  Value *length = libraryFunction(Opcode::Hypot, {shifted, z.imag});
  Value *far = libraryFunction(Opcode::Log, length);
  Value *square = builder.CreateFMul(z.imag, z.imag);
  Value *excess = builder.CreateFAdd(
      builder.CreateFMul(z.real, builder.CreateFAdd(z.real, number(2))),
      square);
  Value *near =
      builder.CreateFMul(libraryFunction(Opcode::Log1p, excess), number(0.5));
  Value *isNear = builder.CreateFCmpOLT(
      builder.CreateFAdd(builder.CreateFMul(z.real, z.real), square),
      number(0.25));
  return {builder.CreateSelect(isNear, near, far),
          libraryFunction(Opcode::Atan2, {z.imag, shifted})};
}

/// As in NumPy, the real part is expm1(x) cos(y) - 2 sin(y / 2)^2.
Number Operations::complexExpm1(Number z) {
  auto number = [&](double x) { return ConstantFP::get(z.real->getType(), x); };
  auto product = [&](Opcode ofReal, Opcode ofImag) {
    Value *first = libraryFunction(ofReal, z.real);
    return builder.CreateFMul(first, libraryFunction(ofImag, z.imag));
  };
  Value *sine =
      libraryFunction(Opcode::Sin, builder.CreateFMul(z.imag, number(0.5)));
  Value *versine =
      builder.CreateFMul(builder.CreateFMul(sine, number(2)), sine);
  return {builder.CreateFSub(product(Opcode::Expm1, Opcode::Cos), versine),
          product(Opcode::Exp, Opcode::Sin)};
}

Number Operations::complex(Opcode op, Number a, Number b) {
  auto scaled = [&](Number z, double factor) {
    return z.map([&](Value *part) {
      return builder.CreateFMul(part, ConstantFP::get(part->getType(), factor));
    });
  };
  switch (op) {
  case Opcode::Add:
  case Opcode::Sub:
  case Opcode::Neg:
  case Opcode::Round:
    return {real(op, a.real, b.real), real(op, a.imag, b.imag)};
  case Opcode::Mul: {
    std::array<Value *, 4> products{
        builder.CreateFMul(a.real, b.real), builder.CreateFMul(a.imag, b.imag),
        builder.CreateFMul(a.real, b.imag), builder.CreateFMul(a.imag, b.real)};
    return {builder.CreateFSub(products[0], products[1]),
            builder.CreateFAdd(products[2], products[3])};
  }
  case Opcode::Div:
    return complexDivision(a, b);
  case Opcode::Pow:
    return complexPower(a, b);
  case Opcode::Min:
  case Opcode::Max: {
    Value *wins =
        op == Opcode::Min ? complexLess(a, b, true) : complexLess(b, a, true);
    return select(builder.CreateOr(wins, isNan(a)), a, b);
  }
  case Opcode::Eq:
  case Opcode::Ne:
  case Opcode::IsInf:
  case Opcode::IsFinite: {
    Value *first = real(op, a.real, b.real);
    Value *second = real(op, a.imag, b.imag);
    return {op == Opcode::Eq || op == Opcode::IsFinite
                ? builder.CreateAnd(first, second)
                : builder.CreateOr(first, second)};
  }
  case Opcode::Lt:
  case Opcode::Le:
    return {complexLess(a, b, op == Opcode::Le)};
  case Opcode::Abs:
    return {libraryFunction(op, {a.real, a.imag})};
  case Opcode::IsNan:
    return {isNan(a)};
  case Opcode::Real:
    return {a.real};
  case Opcode::Imag:
    return {a.imag};
  case Opcode::Conj:
    return {a.real, builder.CreateFNeg(a.imag)};
  case Opcode::Sign:
    return complexSign(a);
  case Opcode::Log1p:
    return complexLog1p(a);
  case Opcode::Expm1:
    return complexExpm1(a);
  case Opcode::Log2:
    return scaled(callComplexLibrary("log", a), std::numbers::log2e);
  case Opcode::Exp2:
    return callComplexLibrary("exp", scaled(a, std::numbers::ln2));
  // The inverse hyperbolic functions are the circular ones with the parts
  // swapped, so a GPU needs no further code for them.
  case Opcode::Asinh:
  case Opcode::Atanh: {
    Number swapped = callComplexLibrary(op == Opcode::Asinh ? "asin" : "atan",
                                        Number{a.imag, a.real});
    return {swapped.imag, swapped.real};
  }
  case Opcode::Acosh: {
    Number angle = callComplexLibrary("acos", a);
    return {real(Opcode::Abs, angle.imag, angle.imag),
            real(Opcode::CopySign, angle.real, a.imag)};
  }
  default:
    return callComplexLibrary(
        opcodeName(op), ArrayRef<Number>({a, b}).take_front(infoOf(op).arity));
  }
}

} // namespace dagplan::codegen
