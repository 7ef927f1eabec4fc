// Builds each routine from its formula, once for the process.

#include "Functions.h"
#include "dagplan/Compiler/Scalar/Library.h"

#include <cmath>
#include <map>
#include <mutex>

namespace dagplan::scalar {
namespace library {
namespace {

using dag::Opcode;

Formula formulaOf(Opcode op, Term a, Term b) {
  switch (op) {
#define OPCODE(...)
#define FUNCTION(Id, number, formula, ...)                                     \
  case Opcode::Id:                                                             \
    return (formula);
#include "dagplan/Rules/Opcodes.def"
  case Opcode::Abs:
    return hypot(a, b);
  default:
    llvm_unreachable("the opcode has no routine");
  }
}

Routine buildRoutine(Opcode op, DType type, bool hasFma) {
  Program program{{}, hasFma};
  Term a{&program, program.instrs.add(Opcode::Operand, type, {}, 0)};
  Term b{&program, program.instrs.add(Opcode::Operand, type, {}, 1)};
  auto [usual, rare] = formulaOf(op, a, b);
  if (!rare)
    return {program.instrs.finish(usual.id)};
  return {program.instrs.finish({usual.id, rare->condition.id}),
          program.instrs.finish(rare->value.id)};
}

} // namespace
} // namespace library

const Routine &routineFor(dag::Opcode op, DType type, bool hasFma) {
  assert(isFloat(type));
  static std::mutex mutex;
  static std::map<std::tuple<dag::Opcode, DType, bool>, Routine> routines;
  std::scoped_lock lock(mutex);
  auto [entry, isNew] = routines.try_emplace({op, type, hasFma});
  if (isNew)
    entry->second = library::buildRoutine(op, type, hasFma);
  return entry->second;
}

} // namespace dagplan::scalar
