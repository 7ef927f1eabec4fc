// Emits casts and the arithmetic of integers and real floats, with NumPy's
// results in the cases that LLVM leaves undefined.

#include "Operations.h"

#include "llvm/IR/PatternMatch.h"

#include <bit>

using namespace llvm;

namespace dagplan::codegen {

Type *Operations::scalarType(DType dtype) const {
  if (dtype == DType::Bool)
    return builder.getInt1Ty();
  if (isInteger(dtype))
    return builder.getIntNTy(8 * itemSize(dtype));
  return realType(dtype) == DType::Float32 ? builder.getFloatTy()
                                           : builder.getDoubleTy();
}

Number Operations::constant(const dag::Instr &instr) const {
  Type *type = scalarType(instr.type);
  if (!isInexact(instr.type))
    return {ConstantInt::get(type, instr.imm, isSigned(instr.type))};
  return {ConstantFP::get(type, std::bit_cast<double>(instr.imm)),
          isComplex(instr.type)
              ? ConstantFP::get(type, std::bit_cast<double>(instr.imag))
              : nullptr};
}

Number Operations::select(Value *condition, Number a, Number b) {
  Value *real = builder.CreateSelect(condition, a.real, b.real);
  return {real,
          a.imag ? builder.CreateSelect(condition, a.imag, b.imag) : nullptr};
}

Number Operations::apply(Opcode op, DType type, DType argType,
                         ArrayRef<Number> args) {
  Number a = args.front();
  Number b = args.back();
  if (op == Opcode::Select)
    return select(a.real, args[1], b);
  if (op == Opcode::MulAdd)
    return multiplyAdd(a, args[1], b);
  if (op == Opcode::Complex)
    return {a.real, b.real};
  if (op == Opcode::Bitcast)
    return {builder.CreateBitCast(
        a.real, a.real->getType()->getWithNewType(scalarType(type)))};
  if (op == Opcode::Cast) {
    Number result{cast(realType(type), realType(argType), a.real)};
    if (a.imag && type == DType::Bool)
      result.real =
          builder.CreateOr(result.real, cast(type, realType(argType), a.imag));
    if (isComplex(type))
      result.imag = a.imag ? cast(realType(type), realType(argType), a.imag)
                           : Constant::getNullValue(result.real->getType());
    return result;
  }
  if (isComplex(argType))
    return complex(op, a, b);
  return {isFloat(argType) ? real(op, a.real, b.real)
                           : integer(op, isSigned(argType), a.real, b.real)};
}

Value *Operations::cast(DType to, DType from, Value *value) {
  Type *type = value->getType()->getWithNewType(scalarType(to));
  Value *zero = Constant::getNullValue(value->getType());
  if (to == DType::Bool)
    return isFloat(from) ? builder.CreateFCmpUNE(value, zero)
                         : builder.CreateICmpNE(value, zero);
  if (isFloat(to) && isFloat(from))
    return builder.CreateFPCast(value, type);
  if (isFloat(to))
    return isSigned(from) ? builder.CreateSIToFP(value, type)
                          : builder.CreateUIToFP(value, type);
  if (!isFloat(from))
    return builder.CreateIntCast(value, type, isSigned(from));
  // The conversion goes by way of a signed type that holds the whole range, as
  // NumPy's C code does. Out of range the result is unspecified, but it must
  // not be poison.
  bool isNarrow = itemSize(to) < 4 || to == DType::Int32;
  Value *result = builder.CreateFreeze(builder.CreateFPToSI(
      value, type->getWithNewBitWidth(isNarrow ? 32 : 64)));
  if (to != DType::UInt64)
    return builder.CreateTrunc(result, type);
  return builder.CreateSelect(
      builder.CreateFCmpOLT(value, zero), result,
      builder.CreateFreeze(builder.CreateFPToUI(value, type)));
}

Value *Operations::integerDivision(Opcode op, bool isSigned, Value *a,
                                   Value *b) {
  Type *type = a->getType();
  // Rounding down commutes with the complement, which is not negative where the
  // dividend is.
  if (isSigned && op != Opcode::Fmod &&
      PatternMatch::match(b, PatternMatch::m_StrictlyPositive())) {
    Value *sign = builder.CreateAShr(a, type->getScalarSizeInBits() - 1);
    Value *floor = builder.CreateXor(
        builder.CreateUDiv(builder.CreateXor(a, sign), b), sign);
    return op == Opcode::Mod ? builder.CreateSub(a, builder.CreateMul(floor, b))
                             : floor;
  }
  Value *zero = Constant::getNullValue(type);
  Value *isZero = builder.CreateICmpEQ(b, zero);
  // The lowest integer divided by -1 traps, as a division by zero does.
  Value *isMinusOne =
      isSigned ? builder.CreateICmpEQ(b, Constant::getAllOnesValue(type))
               : Constant::getNullValue(isZero->getType());
  Value *divisor = builder.CreateSelect(builder.CreateOr(isZero, isMinusOne),
                                        ConstantInt::get(type, 1), b);
  Value *quotient = isSigned ? builder.CreateSDiv(a, divisor)
                             : builder.CreateUDiv(a, divisor);
  Value *remainder = builder.CreateSub(a, builder.CreateMul(quotient, divisor));
  if (op == Opcode::Fmod)
    return remainder;
  if (isSigned) {
    Value *isInexact = builder.CreateICmpNE(remainder, zero);
    Value *roundsUp = builder.CreateAnd(
        isInexact, builder.CreateIsNeg(builder.CreateXor(remainder, divisor)));
    quotient = builder.CreateSub(quotient, builder.CreateZExt(roundsUp, type));
    quotient = builder.CreateSelect(isMinusOne, builder.CreateNeg(a), quotient);
    remainder = builder.CreateAdd(
        remainder, builder.CreateSelect(roundsUp, divisor, zero));
  }
  return op == Opcode::Mod ? remainder
                           : builder.CreateSelect(isZero, zero, quotient);
}

Value *Operations::integerPower(Value *base, Value *exponent) {
  Type *type = base->getType();
  BasicBlock *before = builder.GetInsertBlock();
  Function *function = before->getParent();
  auto *loop = BasicBlock::Create(builder.getContext(), "", function);
  auto *after = BasicBlock::Create(builder.getContext(), "", function);
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  auto carry = [&](Value *first) {
    PHINode *phi = builder.CreatePHI(type, 2);
    phi->addIncoming(first, before);
    return phi;
  };
  PHINode *product = carry(ConstantInt::get(type, 1));
  PHINode *square = carry(base);
  PHINode *bits = carry(exponent);
  Value *isOdd = builder.CreateTrunc(bits, type->getWithNewBitWidth(1));
  Value *result =
      builder.CreateSelect(isOdd, builder.CreateMul(product, square), product);
  Value *left = builder.CreateLShr(bits, 1);
  product->addIncoming(result, loop);
  square->addIncoming(builder.CreateMul(square, square), loop);
  bits->addIncoming(left, loop);
  builder.CreateCondBr(
      builder.CreateIsNotNull(type->isVectorTy() ? builder.CreateOrReduce(left)
                                                 : left),
      loop, after);
  builder.SetInsertPoint(after);
  return result;
}

Value *Operations::integer(Opcode op, bool isSigned, Value *a, Value *b) {
  Type *type = a->getType();
  unsigned width = type->getScalarSizeInBits();
  // A shift by the width or more gives 0. This uses masks, because a GPU's back
  // end turns a select into a bare shift, which sees only the low 32 bits of
  // its amount.
  auto shift = [&](Instruction::BinaryOps kind) {
    Value *isNear = builder.CreateICmpULT(b, ConstantInt::get(type, width));
    Value *shifted =
        builder.CreateBinOp(kind, a, builder.CreateAnd(b, width - 1));
    return builder.CreateAnd(shifted, builder.CreateSExt(isNear, type));
  };
  switch (op) {
  case Opcode::Add:
    return builder.CreateAdd(a, b);
  case Opcode::Sub:
    return builder.CreateSub(a, b);
  case Opcode::Mul:
    return builder.CreateMul(a, b);
  case Opcode::Pow:
    return integerPower(a, b);
  case Opcode::Min:
    return builder.CreateBinaryIntrinsic(
        isSigned ? Intrinsic::smin : Intrinsic::umin, a, b);
  case Opcode::Max:
    return builder.CreateBinaryIntrinsic(
        isSigned ? Intrinsic::smax : Intrinsic::umax, a, b);
  case Opcode::Shl:
    return shift(Instruction::Shl);
  case Opcode::Shr:
    if (!isSigned)
      return shift(Instruction::LShr);
    return builder.CreateAShr(
        a, builder.CreateBinaryIntrinsic(Intrinsic::umin, b,
                                         ConstantInt::get(type, width - 1)));
  case Opcode::And:
    return builder.CreateAnd(a, b);
  case Opcode::Or:
    return builder.CreateOr(a, b);
  case Opcode::Xor:
    return builder.CreateXor(a, b);
  case Opcode::Eq:
    return builder.CreateICmpEQ(a, b);
  case Opcode::Ne:
    return builder.CreateICmpNE(a, b);
  case Opcode::Lt:
    return builder.CreateICmp(isSigned ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT,
                              a, b);
  case Opcode::Le:
    return builder.CreateICmp(isSigned ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE,
                              a, b);
  case Opcode::Neg:
    return builder.CreateNeg(a);
  case Opcode::Not:
    return builder.CreateNot(a);
  case Opcode::Sign: {
    Value *atMostOne =
        integer(Opcode::Min, isSigned, a, ConstantInt::get(type, 1));
    return isSigned ? integer(Opcode::Max, isSigned, atMostOne,
                              Constant::getAllOnesValue(type))
                    : atMostOne;
  }
  case Opcode::Abs:
    return isSigned ? builder.CreateBinaryIntrinsic(Intrinsic::abs, a,
                                                    builder.getFalse())
                    : a;
  case Opcode::FloorDiv:
  case Opcode::Mod:
  case Opcode::Fmod:
    return integerDivision(op, isSigned, a, b);
  default:
    llvm_unreachable("the opcode takes no integers");
  }
}

/// Follows Python's rule: the remainder has the divisor's sign, and the
/// quotient is the integer that goes with it.
Value *Operations::realDivision(Opcode op, Value *a, Value *b) {
  IRBuilder<>::FastMathFlagGuard guard(builder);
  builder.clearFastMathFlags();
  Type *type = a->getType();
  Value *zero = ConstantFP::get(type, 0);
  Value *one = ConstantFP::get(type, 1);
  Value *remainder = builder.CreateFRem(a, b);
  Value *isInexact = builder.CreateFCmpUNE(remainder, zero);
  Value *isDivisorNegative = builder.CreateFCmpOLT(b, zero);
  Value *roundsUp = builder.CreateAnd(
      isInexact, builder.CreateXor(isDivisorNegative,
                                   builder.CreateFCmpOLT(remainder, zero)));
  if (op == Opcode::Mod) {
    Value *moved = builder.CreateSelect(
        roundsUp, builder.CreateFAdd(remainder, b), remainder);
    return builder.CreateSelect(isInexact, moved,
                                builder.CreateCopySign(zero, b));
  }
  Value *plain = builder.CreateFDiv(a, b);
  Value *near = builder.CreateFDiv(builder.CreateFSub(a, remainder), b);
  near = builder.CreateSelect(roundsUp, builder.CreateFSub(near, one), near);
  Value *floor = builder.CreateUnaryIntrinsic(Intrinsic::floor, near);
  Value *isShort = builder.CreateFCmpOGT(builder.CreateFSub(near, floor),
                                         ConstantFP::get(type, 0.5));
  Value *quotient =
      builder.CreateSelect(isShort, builder.CreateFAdd(floor, one), floor);
  Value *isZero = builder.CreateFCmpOEQ(near, zero);
  quotient = builder.CreateSelect(isZero, builder.CreateCopySign(zero, plain),
                                  quotient);
  return builder.CreateSelect(builder.CreateFCmpOEQ(b, zero), plain, quotient);
}

Number Operations::multiplyAdd(Number a, Number b, Number sum) {
  auto step = [&](Value *x, Value *y, Value *total) {
    return hasFma ? builder.CreateFMA(x, y, total)
                  : builder.CreateFAdd(builder.CreateFMul(x, y), total);
  };
  Number result = {step(a.real, b.real, sum.real)};
  if (sum.imag)
    result = {step(builder.CreateFNeg(a.imag), b.imag, result.real),
              step(a.imag, b.real, step(a.real, b.imag, sum.imag))};
  return result;
}

/// If dividend and divisor lie between this size and its inverse, no step of
/// `divide` overflows or underflows.
constexpr double largestShared = 0x1p400;

Operations::Divisor Operations::prepareDivisor(Value *value) {
  auto number = [&](double x) { return ConstantFP::get(value->getType(), x); };
  Value *size = real(Opcode::Abs, value, value);
  Value *isInRange =
      builder.CreateAnd(builder.CreateFCmpOGE(size, number(1 / largestShared)),
                        builder.CreateFCmpOLE(size, number(largestShared)));
  return {value, builder.CreateFDiv(number(1), value),
          builder.CreateSelect(isInRange, number(largestShared), number(-1))};
}

/// Uses Markstein's theorem: if the reciprocal is correctly rounded, so is the
/// estimate after one correction by its residual. Numbers that are out of range
/// get a real division.
Value *Operations::divide(Value *dividend, const Divisor &divisor) {
  assert(hasFma && "the residual is exact only with FMA");
  IRBuilder<>::FastMathFlagGuard guard(builder);
  builder.clearFastMathFlags();
  Type *type = dividend->getType();
  Value *estimate = builder.CreateFMul(dividend, divisor.reciprocal);
  Value *residual =
      builder.CreateFMA(builder.CreateFNeg(divisor.value), estimate, dividend);
  Value *refined = builder.CreateFMA(residual, divisor.reciprocal, estimate);
  // The correction could change the sign of a zero.
  Value *isNonzero = builder.CreateFCmpUNE(dividend, ConstantFP::get(type, 0));
  Value *size = real(Opcode::Abs, dividend, dividend);
  Value *isTiny = builder.CreateAnd(
      isNonzero,
      builder.CreateFCmpOLT(size, ConstantFP::get(type, 1 / largestShared)));
  return unlessRare(
      builder.CreateSelect(isNonzero, refined, estimate),
      builder.CreateOr(isTiny, builder.CreateFCmpUGT(size, divisor.limit)),
      [&] { return builder.CreateFDiv(dividend, divisor.value); });
}

Value *Operations::real(Opcode op, Value *a, Value *b) {
  switch (op) {
  case Opcode::Add:
    return builder.CreateFAdd(a, b);
  case Opcode::Sub:
    return builder.CreateFSub(a, b);
  case Opcode::Mul:
    return builder.CreateFMul(a, b);
  case Opcode::Div:
    return builder.CreateFDiv(a, b);
  case Opcode::FloorDiv:
  case Opcode::Mod:
    return realDivision(op, a, b);
  case Opcode::Fmod:
    return builder.CreateFRem(a, b);
  case Opcode::Min:
  case Opcode::Max: {
    Value *wins = builder.CreateFCmp(
        op == Opcode::Min ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, a, b);
    Value *chosen = builder.CreateSelect(wins, a, b);
    return builder.CreateSelect(isNan({a}), a, chosen);
  }
  case Opcode::Eq:
    return builder.CreateFCmpOEQ(a, b);
  case Opcode::Ne:
    return builder.CreateFCmpUNE(a, b);
  case Opcode::Lt:
    return builder.CreateFCmpOLT(a, b);
  case Opcode::Le:
    return builder.CreateFCmpOLE(a, b);
  case Opcode::Neg:
    return builder.CreateFNeg(a);
  case Opcode::Abs:
    return builder.CreateUnaryIntrinsic(Intrinsic::fabs, a);
  case Opcode::IsNan:
    return isNan({a});
  case Opcode::Sqrt:
    return builder.CreateUnaryIntrinsic(Intrinsic::sqrt, a);
  default:
    return libraryFunction(
        op, ArrayRef<Value *>({a, b}).take_front(infoOf(op).arity));
  }
}

} // namespace dagplan::codegen
