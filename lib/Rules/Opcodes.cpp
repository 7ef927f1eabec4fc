// Checks the table of opcodes at compile time, and answers questions from it.

#include "dagplan/Rules/Opcodes.h"

namespace dagplan::rules {
namespace {

constexpr bool isAtItsNumber(const OpcodeInfo &row) {
  return &infoOf(row.op) == &row;
}

constexpr bool formulaSuffices(const OpcodeInfo &row) {
  return !row.hasRoutine || row.op == Opcode::Pow || row.op == Opcode::Sign ||
         (row.arity <= 2 &&
          (row.result == Result::Same || row.result == Result::Truth) &&
          (row.domain == Domain::Floats || row.domain == Domain::Inexact));
}

static_assert(std::ranges::all_of(opcodeTable, isAtItsNumber),
              "the numbers of the opcodes must have no gap and no repeat");
static_assert(std::ranges::all_of(opcodeTable, formulaSuffices),
              "a formula takes one or two floats, and gives a float or a Bool");

} // namespace

std::optional<Opcode> findOpcode(std::string_view OpcodeInfo::*column,
                                 std::string_view name) {
  const auto *row = std::ranges::find(opcodeTable, name, column);
  if (name.empty() || row == opcodeTable.end())
    return std::nullopt;
  return row->op;
}

bool accepts(Opcode op, DType type) {
  switch (infoOf(op).domain) {
  case Domain::Anything:
    break;
  case Domain::Numbers:
    return type != DType::Bool;
  case Domain::Reals:
    return isInteger(type) || isFloat(type);
  case Domain::Inexact:
    return isInexact(type);
  case Domain::Bits:
    return !isInexact(type);
  case Domain::Integers:
    return isInteger(type);
  case Domain::Floats:
    return isFloat(type);
  case Domain::Complexes:
    return isComplex(type);
  }
  return true;
}

} // namespace dagplan::rules
