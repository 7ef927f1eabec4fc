// Declares the LLVM code of each scalar operation, which all targets share.

#pragma once

#include "dagplan/Compiler/Scalar/Library.h"

#include "llvm/IR/IRBuilder.h"

namespace dagplan::codegen {

using dag::Opcode;

/// A scalar or a vector of numbers. `imag` is null unless they are complex.
struct Number {
  llvm::Value *real = nullptr, *imag = nullptr;

  /// Applies `change` to the real part, and then to any imaginary one.
  Number map(llvm::function_ref<llvm::Value *(llvm::Value *)> change) const {
    return {change(real), imag ? change(imag) : nullptr};
  }
};

/// Emits the opcodes with NumPy's meaning. The arguments of one operation are
/// all scalars or all vectors of one length. A Bool is an i1.
class Operations {
public:
  Operations(llvm::IRBuilder<> &builder, bool hasFma)
      : builder(builder), hasFma(hasFma) {}

  /// Returns the type in registers of a real number, or of one part of a
  /// complex number.
  llvm::Type *scalarType(DType dtype) const;
  /// Returns the same type as it is in memory, where a Bool is a byte.
  llvm::Type *storedType(DType dtype) const {
    return scalarType(dtype == DType::Bool ? DType::UInt8 : dtype);
  }
  Number constant(const dag::Instr &instr) const;
  Number apply(Opcode op, DType type, DType argType,
               llvm::ArrayRef<Number> args);
  Number select(llvm::Value *condition, Number a, Number b);
  /// Emits `a * b + sum` for floats or complex numbers, fused if the target
  /// can.
  Number multiplyAdd(Number a, Number b, Number sum);

  /// What all divisions by one double, or by one vector of doubles, share.
  struct Divisor {
    llvm::Value *value, *reciprocal;
    /// The largest dividend for which the reciprocal gives an exact result, or
    /// a negative number if there is none.
    llvm::Value *limit;
  };
  Divisor prepareDivisor(llvm::Value *value);
  /// Gives exactly the bits that a division would. The target must have FMA.
  llvm::Value *divide(llvm::Value *dividend, const Divisor &divisor);

private:
  using Value = llvm::Value;

  Value *integer(Opcode op, bool isSigned, Value *a, Value *b);
  Value *integerDivision(Opcode op, bool isSigned, Value *a, Value *b);
  Value *integerPower(Value *base, Value *exponent);
  Value *real(Opcode op, Value *a, Value *b);
  Value *realDivision(Opcode op, Value *a, Value *b);
  Value *cast(DType to, DType from, Value *value);

  Value *libraryFunction(Opcode op, llvm::ArrayRef<Value *> args);
  /// Inlines the body of a library routine, and returns its results.
  llvm::SmallVector<Value *, 2> expand(const dag::Expr &body,
                                       llvm::ArrayRef<Value *> args);
  /// Calls a function of the module, which `body` fills when it is first used.
  Value *
  callOutlined(const llvm::Twine &name, llvm::ArrayRef<Value *> args,
               llvm::function_ref<Value *(llvm::ArrayRef<Value *>)> body);
  /// Returns `usual`, except that the lanes where `isRare` holds get the value
  /// of `emitRare`. Its code runs only if there is such a lane, and must be one
  /// basic block.
  Value *unlessRare(Value *usual, Value *isRare,
                    llvm::function_ref<Value *()> emitRare);

  Number complex(Opcode op, Number a, Number b);
  Number complexDivision(Number a, Number b);
  Number complexPower(Number base, Number exponent);
  Number wholeComplexPower(Number base, Number exponent, Number otherwise);
  Number complexSign(Number z);
  Number complexLog1p(Number z);
  Number complexExpm1(Number z);
  Value *complexLess(Number a, Number b, bool orEqual);
  Value *isNan(Number value);
  Number callComplexLibrary(llvm::StringRef name, llvm::ArrayRef<Number> args);

  llvm::IRBuilder<> &builder;
  bool hasFma;
  size_t inlinedInstrs = 0;
};

} // namespace dagplan::codegen
