// Matches the modifiers and operands of a parsed instruction, and emits its
// decoded form.

#include "Statement.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>

using dagplan::fail;

namespace standin {

Operand Builder::constant(uint64_t value) {
  auto [entry, isNew] =
      constantIndices.try_emplace(value, kernel.constants.size());
  if (isNew)
    kernel.constants.emplace_back().fill(value);
  return {0, entry->second};
}

bool Statement::take(std::string_view modifier) {
  return std::erase(modifiers, modifier) > 0;
}

int Statement::takeOneOf(std::initializer_list<std::string_view> choices) {
  for (const std::string_view &choice : choices)
    if (take(choice))
      return &choice - choices.begin();
  return -1;
}

Type Statement::takeType() {
  for (auto each = modifiers.begin(); each != modifiers.end(); ++each)
    if (std::optional<Type> type = Type::parse(*each)) {
      modifiers.erase(each);
      return *type;
    }
  fail("unknown instruction");
}

Space Statement::takeSpace() {
  if (take("global") || take("const"))
    return Space::Global;
  if (take("shared") || take("shared::cta"))
    return Space::Shared;
  if (take("local"))
    return Space::Local;
  return take("param") ? Space::Parameter : Space::Generic;
}

bool Statement::hasFloatType() const {
  return std::ranges::any_of(modifiers, [](std::string_view modifier) {
    return modifier == "f32" || modifier == "f64";
  });
}

static void append(auto &operands, uint8_t &count, const Argument &argument) {
  if (count + argument.parts.size() > operands.size())
    fail("too many operands");
  for (Operand part : argument.parts)
    operands[count++] = part;
}

void Statement::addResults(const Argument &argument) {
  for (Operand part : argument.parts)
    if (!part.isRegister)
      fail("the result is not a register");
  append(instruction.results, instruction.resultCount, argument);
}

void Statement::addSources(const Argument &argument) {
  append(instruction.sources, instruction.sourceCount, argument);
}

void Statement::requireArguments(size_t count) const {
  if (arguments.size() != count)
    fail("unknown instruction: expected ", count, " operands");
}

Instruction &Statement::withOperands(size_t sources) {
  requireArguments(sources + 1);
  addResults(arguments[0]);
  for (size_t index = 1; index <= sources; ++index)
    addSources(arguments[index]);
  return instruction;
}

void Statement::emit(Handler run) {
  instruction.run = run;
  builder.kernel.code.push_back(instruction);
}

void Statement::emitStep(Handler run, Type type, Operand result,
                         Operand source) {
  builder.kernel.code.push_back({.run = run,
                                 .type = type,
                                 .resultCount = 1,
                                 .sourceCount = 1,
                                 .guardNegated = instruction.guardNegated,
                                 .guard = instruction.guard,
                                 .results = {result},
                                 .sources = {source},
                                 .line = instruction.line});
}

} // namespace standin
