// The operations of scalar expressions, and the facts that the table in
// Opcodes.def states about each.

#pragma once

#include "dagplan/Support/DType.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace dagplan::rules {

enum class Opcode : uint8_t {
#define OPCODE(Id, number, ...) Id = (number),
#include "dagplan/Rules/Opcodes.def"
};

/// The dtypes that an opcode takes. All its arguments have the same one.
enum class Domain : uint8_t {
  Anything,
  Numbers, ///< Every dtype but Bool.
  Reals,   ///< Integers and floats.
  Inexact, ///< Floats and complex numbers.
  Bits,    ///< Bool and integers.
  Integers,
  Floats,
  Complexes,
};

/// What NumPy does with arguments of a dtype outside the domain. It always
/// refuses complex ones.
enum class Fallback : uint8_t {
  Refuse,
  ToInt8,  ///< It converts a Bool, and refuses any other dtype.
  ToFloat, ///< It converts to the smallest float that holds each argument.
  ToFloat64,
  LogicalOr,
  LogicalAnd,
  Identity,       ///< The result is the argument.
  IdentityOrInt8, ///< The result is the argument, with a Bool as an Int8.
  Zero,           ///< The result is zero or false.
};

/// How the dtype of the result follows from that of the arguments.
enum class Result : uint8_t { Same, Truth, RealPart, ComplexOf };

enum Trait : uint16_t {
  /// It is no scalar function, and has its own typing rule.
  Structural = 1 << 0,
  /// Its instructions use the field `imm`.
  HasImmediate = 1 << 1,
  /// Python computes it itself when both arguments are literals.
  PythonOperator = 1 << 2,
  /// A graph may give it more than two arguments, which fold from the left.
  Chains = 1 << 3,
  /// Swapping its arguments keeps every bit of a result that is not NaN.
  Commutes = 1 << 4,
  /// A reduction may combine its terms with it.
  Reduces = 1 << 5,
  Compares = 1 << 6,
  /// It gives the same result for -0 as for +0.
  IgnoresZeroSign = 1 << 7,
  /// The sign of a zero argument decides at most the sign of a zero result.
  /// Without this trait or the last, the sign is assumed to change the value.
  KeepsZeroSign = 1 << 8,
};

/// A row of the table.
struct OpcodeInfo {
  static constexpr int anyArity = -1;

  Opcode op;
  /// The spelling in `#dag.expr` and in messages.
  std::string_view name;
  /// The operator in a graph file and the function in NumPy, if there are any.
  std::string_view graphName, ufunc;
  int arity = 1;
  Domain domain = Domain::Anything;
  Fallback fallback = Fallback::Refuse;
  Result result = Result::Same;
  /// The time for one element, where an addition takes 1.
  int cost = 1, integerCost = cost;
  unsigned traits = 0;
  /// The ops of MLIR's dialects that mean the same, where there are any.
  struct {
    std::string_view ofSigned, ofFloat, ofComplex;
  } mlir;
  /// Whether the row gives a formula for floats.
  bool hasRoutine = false;
};

/// The rows, indexed by the opcode's number.
inline constexpr auto opcodeTable = [] {
  using enum Domain;
  using enum Fallback;
  using enum Result;
  constexpr int anyArity = OpcodeInfo::anyArity;
  constexpr int divisionCost = 16, routineCost = 48;
  std::array rows{
#define OPCODE(Id, number, ...) OpcodeInfo{.op = Opcode::Id, __VA_ARGS__},
#include "dagplan/Rules/Opcodes.def"
  };
  std::ranges::sort(rows, {}, &OpcodeInfo::op);
  return rows;
}();

constexpr const OpcodeInfo &infoOf(Opcode op) {
  return opcodeTable[static_cast<size_t>(op)];
}
constexpr bool hasTrait(Opcode op, Trait trait) {
  return (infoOf(op).traits & trait) != 0;
}
constexpr std::string_view opcodeName(Opcode op) { return infoOf(op).name; }
constexpr bool isComparison(Opcode op) { return hasTrait(op, Compares); }
constexpr bool isLibraryFunction(Opcode op) { return infoOf(op).hasRoutine; }

/// Whether the result depends only on the values of the arguments. That holds
/// for Cast, Select and every scalar function.
constexpr bool isElementwise(Opcode op) { return !hasTrait(op, HasImmediate); }

/// Finds the opcode whose `column` holds `name`.
std::optional<Opcode> findOpcode(std::string_view OpcodeInfo::*column,
                                 std::string_view name);

/// Whether `type` is in the domain of `op`.
bool accepts(Opcode op, DType type);

/// The dtype that a scalar function gives for arguments of `type`.
constexpr DType resultOf(Opcode op, DType type) {
  if (infoOf(op).result == Result::Truth)
    return DType::Bool;
  if (infoOf(op).result == Result::ComplexOf)
    return type == DType::Float32 ? DType::Complex64 : DType::Complex128;
  return infoOf(op).result == Result::RealPart ? realType(type) : type;
}

} // namespace dagplan::rules
