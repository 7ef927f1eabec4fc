// Emits the op that the table of opcodes names, or several where MLIR's op is
// undefined for some arguments or differs from NumPy.

#include "ScalarExporter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

#include <bit>
#include <cmath>

using namespace mlir;
using dagplan::dag::Opcode;

namespace dagplan::upstream {
namespace {

using FloatTest = arith::CmpFPredicate;
using IntegerTest = arith::CmpIPredicate;

/// Makes ops by name, since most differ in nothing else.
class Exporter {
public:
  explicit Exporter(ImplicitLocOpBuilder &builder) : builder(builder) {}

  Value apply(Opcode op, DType type, DType argType, ArrayRef<Value> args) {
    if (op == Opcode::Select)
      return select(args[0], args[1], args[2]);
    if (op == Opcode::Cast)
      return cast(type, argType, args[0]);
    if (op == Opcode::Bitcast)
      return make("arith.bitcast", args,
                  signlessType(builder.getContext(), type));
    if (op == Opcode::MulAdd)
      return make("math.fma", args);
    if (isComplex(argType)) {
      Type result = signlessType(builder.getContext(), type);
      return op == Opcode::IsNan
                 ? make("complex.neq", {args[0], args[0]}, result)
                 : make(infoOf(op).mlir.ofComplex, args, result);
    }
    return isFloat(argType) ? real(op, type, args)
                            : integer(op, isSigned(argType), args);
  }

private:
  Value make(StringRef name, ValueRange args, Type type = nullptr) {
    return builder
        .OpBuilder::create(builder.getLoc(), builder.getStringAttr(name), args,
                           type ? type : args[0].getType())
        ->getResult(0);
  }
  Value select(Value condition, Value a, Value b) {
    return arith::SelectOp::create(builder, condition, a, b);
  }
  Value test(FloatTest predicate, Value a, Value b) {
    return arith::CmpFOp::create(builder, predicate, a, b);
  }
  Value test(IntegerTest predicate, Value a, Value b) {
    return arith::CmpIOp::create(builder, predicate, a, b);
  }
  Value like(Value other, double number) {
    Type type = other.getType();
    return arith::ConstantOp::create(
        builder, isa<FloatType>(type)
                     ? TypedAttr(builder.getFloatAttr(type, number))
                     : builder.getIntegerAttr(type, int64_t(number)));
  }
  Value part(StringRef name, Value z) {
    return make(name, z, mlir::cast<ComplexType>(z.getType()).getElementType());
  }

  Value castReal(DType to, DType from, Value value) {
    Type type = signlessType(builder.getContext(), to);
    if (type == value.getType())
      return value;
    if (to == DType::Bool)
      return isFloat(from) ? test(FloatTest::UNE, value, like(value, 0))
                           : test(IntegerTest::ne, value, like(value, 0));
    if (isFloat(to) && !isFloat(from))
      return make(isSigned(from) ? "arith.sitofp" : "arith.uitofp", value,
                  type);
    if (isFloat(to))
      return make(to == DType::Float64 ? "arith.extf" : "arith.truncf", value,
                  type);
    if (isFloat(from)) {
      value = make(to == DType::UInt64 ? "arith.fptoui" : "arith.fptosi", value,
                   builder.getI64Type());
      return itemSize(to) == 8 ? value : make("arith.trunci", value, type);
    }
    if (type.getIntOrFloatBitWidth() < value.getType().getIntOrFloatBitWidth())
      return make("arith.trunci", value, type);
    return make(isSigned(from) ? "arith.extsi" : "arith.extui", value, type);
  }

  Value cast(DType to, DType from, Value value) {
    auto convert = [&](Value x) {
      return castReal(realType(to), realType(from), x);
    };
    Value real = convert(isComplex(from) ? part("complex.re", value) : value);
    if (!isComplex(to) && (to != DType::Bool || !isComplex(from)))
      return real;
    Value imag =
        isComplex(from) ? convert(part("complex.im", value)) : like(real, 0);
    return to == DType::Bool ? make("arith.ori", {real, imag})
                             : make("complex.create", {real, imag},
                                    ComplexType::get(real.getType()));
  }

  /// Neither a zero divisor nor the lowest integer over -1 may trap.
  Value integerDivision(Opcode op, bool isSigned, Value a, Value b) {
    Value zero = like(a, 0);
    Value isZero = test(IntegerTest::eq, b, zero);
    Value divisor = select(isZero, like(a, 1), b);
    Value quotient;
    if (isSigned) {
      Value isMinusOne = test(IntegerTest::eq, b, like(a, -1));
      quotient = select(isMinusOne, make("arith.subi", {zero, a}),
                        make("arith.floordivsi",
                             {a, select(isMinusOne, like(a, 1), divisor)}));
    } else {
      quotient = make("arith.divui", {a, divisor});
    }
    return op == Opcode::Mod
               ? make("arith.subi",
                      {a, make("arith.muli", {quotient, divisor})})
               : select(isZero, zero, quotient);
  }

  /// A divisor of 1 gives the same 0 as those that would trap.
  Value truncatedRemainder(bool isSigned, Value a, Value b) {
    Value one = like(a, 1);
    b = select(test(IntegerTest::eq, b, like(a, 0)), one, b);
    if (!isSigned)
      return make("arith.remui", {a, b});
    return make("arith.remsi",
                {a, select(test(IntegerTest::eq, b, like(a, -1)), one, b)});
  }

  /// `math.ipowi` would read a large unsigned exponent as negative.
  Value integerPower(Value base, Value exponent) {
    Value one = like(base, 1);
    Value root =
        make("math.ipowi", {base, make("arith.shrui", {exponent, one})});
    Value square = make("arith.muli", {root, root});
    return select(make("arith.trunci", exponent, builder.getI1Type()),
                  make("arith.muli", {square, base}), square);
  }

  Value shift(StringRef name, Value a, Value b) {
    Value last = like(a, a.getType().getIntOrFloatBitWidth() - 1);
    Value shifted = make(name, {a, make("arith.minui", {b, last})});
    return name == "arith.shrsi"
               ? shifted
               : select(test(IntegerTest::ule, b, last), shifted, like(a, 0));
  }

  Value integer(Opcode op, bool isSigned, ArrayRef<Value> args) {
    Value a = args.front();
    Value b = args.back();
    switch (op) {
    case Opcode::Min:
      return make(isSigned ? "arith.minsi" : "arith.minui", args);
    case Opcode::Max:
      return make(isSigned ? "arith.maxsi" : "arith.maxui", args);
    case Opcode::FloorDiv:
    case Opcode::Mod:
      return integerDivision(op, isSigned, a, b);
    case Opcode::Fmod:
      return truncatedRemainder(isSigned, a, b);
    case Opcode::Pow:
      return integerPower(a, b);
    case Opcode::Shl:
      return shift("arith.shli", a, b);
    case Opcode::Shr:
      return shift(isSigned ? "arith.shrsi" : "arith.shrui", a, b);
    case Opcode::Eq:
      return test(IntegerTest::eq, a, b);
    case Opcode::Ne:
      return test(IntegerTest::ne, a, b);
    case Opcode::Lt:
      return test(isSigned ? IntegerTest::slt : IntegerTest::ult, a, b);
    case Opcode::Le:
      return test(isSigned ? IntegerTest::sle : IntegerTest::ule, a, b);
    case Opcode::Neg:
      return make("arith.subi", {like(a, 0), a});
    case Opcode::Not:
      return make("arith.xori", {a, like(a, -1)});
    case Opcode::Abs:
      return isSigned ? make("math.absi", a) : a;
    default:
      return make(infoOf(op).mlir.ofSigned, args);
    }
  }

  /// As in Python, the remainder has the divisor's sign.
  Value realDivision(Opcode op, Value a, Value b) {
    Value zero = like(a, 0);
    Value remainder = make("arith.remf", {a, b});
    Value isInexact = test(FloatTest::UNE, remainder, zero);
    Value roundsUp =
        make("arith.andi",
             {isInexact,
              make("arith.xori", {test(FloatTest::OLT, b, zero),
                                  test(FloatTest::OLT, remainder, zero)})});
    if (op == Opcode::Mod)
      return select(roundsUp, make("arith.addf", {remainder, b}),
                    make("math.copysign", {remainder, b}));
    Value near = make("arith.divf", {make("arith.subf", {a, remainder}), b});
    near = select(roundsUp, make("arith.subf", {near, like(a, 1)}), near);
    Value plain = make("arith.divf", {a, b});
    return select(test(FloatTest::OEQ, b, zero), plain,
                  make("math.copysign", {make("math.roundeven", near), plain}));
  }

  Value real(Opcode op, DType type, ArrayRef<Value> args) {
    Value a = args.front();
    Value b = args.back();
    switch (op) {
    case Opcode::FloorDiv:
    case Opcode::Mod:
      return realDivision(op, a, b);
    case Opcode::Eq:
      return test(FloatTest::OEQ, a, b);
    case Opcode::Ne:
      return test(FloatTest::UNE, a, b);
    case Opcode::Lt:
      return test(FloatTest::OLT, a, b);
    case Opcode::Le:
      return test(FloatTest::OLE, a, b);
    case Opcode::IsNan:
      return test(FloatTest::UNO, a, a);
    // MLIR's pass convert-math-to-funcs refuses the math dialect's own tests.
    case Opcode::IsInf:
    case Opcode::IsFinite: {
      Value size = make("math.absf", a);
      return test(op == Opcode::IsInf ? FloatTest::OEQ : FloatTest::OLT, size,
                  like(a, INFINITY));
    }
    default:
      return make(infoOf(op).mlir.ofFloat, args,
                  signlessType(builder.getContext(), type));
    }
  }

  ImplicitLocOpBuilder &builder;
};

} // namespace

Type signlessType(MLIRContext *context, DType dtype) {
  return isInteger(dtype) ? IntegerType::get(context, 8 * itemSize(dtype))
                          : dag::elementType(context, dtype);
}

Value exportConstant(ImplicitLocOpBuilder &builder,
                     const dag::Instr &constant) {
  Type type = signlessType(builder.getContext(), constant.type);
  Type part = signlessType(builder.getContext(), realType(constant.type));
  auto number = [&](int64_t bits) {
    return builder.getFloatAttr(part, std::bit_cast<double>(bits));
  };
  if (isComplex(constant.type))
    return complex::ConstantOp::create(
        builder, type,
        builder.getArrayAttr({number(constant.imm), number(constant.imag)}));
  return arith::ConstantOp::create(
      builder, isFloat(constant.type)
                   ? TypedAttr(number(constant.imm))
                   : builder.getIntegerAttr(type, constant.imm));
}

bool canExport(Opcode op, DType argType) {
  if (isComplex(argType))
    return op == Opcode::IsNan || !infoOf(op).mlir.ofComplex.empty();
  return !isLibraryFunction(op) || !infoOf(op).mlir.ofFloat.empty();
}

Value exportOperation(ImplicitLocOpBuilder &builder, Opcode op, DType type,
                      DType argType, ArrayRef<Value> args) {
  assert(isElementwise(op) &&
         (hasTrait(op, rules::Structural) || canExport(op, argType)));
  return Exporter(builder).apply(op, type, argType, args);
}

} // namespace dagplan::upstream
