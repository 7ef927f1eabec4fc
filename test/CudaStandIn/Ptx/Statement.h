// A parsed PTX instruction, and the decoders that turn each family of them into
// an Instruction.

#pragma once

#include "Kernel.h"

#include <initializer_list>
#include <unordered_map>

namespace standin {

/// A register or constant, a {vector} or a|pair of them, or an [address].
struct Argument {
  std::vector<Operand> parts;
  /// The declared type of the first part.
  Type type;
  int64_t offset = 0;
};

/// Appends to a kernel under construction.
class Builder {
public:
  Builder() { constant(0); }

  Operand constant(uint64_t value);
  Operand newRegister() { return {1, kernel.registers++}; }

  Kernel kernel;

private:
  std::unordered_map<uint64_t, uint32_t> constantIndices;
};

/// One PTX instruction. A decoder takes each modifier that it understands, and
/// any that is left over makes the instruction unknown.
struct Statement {
  bool take(std::string_view modifier);
  /// Takes one of `choices` and returns its position, or -1 if none is present.
  int takeOneOf(std::initializer_list<std::string_view> choices);
  /// Takes the first type among the modifiers.
  Type takeType();
  Space takeSpace();
  bool hasFloatType() const;

  /// Fills in the first argument as the results and the others as the sources.
  Instruction &withOperands(size_t sources);
  void addResults(const Argument &argument);
  void addSources(const Argument &argument);
  void requireArguments(size_t count) const;
  void emit(Handler run);
  /// Emits an extra step before or after the instruction, under the same guard.
  void emitStep(Handler run, Type type, Operand result, Operand source);

  Builder &builder;
  std::string_view name;
  std::vector<std::string_view> modifiers;
  std::vector<Argument> arguments;
  Instruction instruction;
};

/// Each returns whether the statement's name belongs to its family.
bool decodeMove(Statement &statement);
bool decodeComparison(Statement &statement);
bool decodeConversion(Statement &statement);
bool decodeMemoryAccess(Statement &statement);
bool decodeCollective(Statement &statement);
bool decodeFloatArithmetic(Statement &statement);
bool decodeIntegerArithmetic(Statement &statement);

} // namespace standin
