// Builds each routine from its formula, once for the process.

#include "Functions.h"
#include "dagplan/Compiler/Scalar/Library.h"

#include <map>
#include <mutex>

namespace dagplan::scalar {
namespace library {
namespace {

using dag::Opcode;

Term formulaOf(Opcode op, Term a, Term b) {
  switch (op) {
  case Opcode::Pow:
    return pow(a, b);
  case Opcode::Atan2:
    return atan2(a, b);
  case Opcode::Abs:
    return hypot(a, b);
  case Opcode::Asin:
    return asin(a);
  case Opcode::Acos:
    return acos(a);
  case Opcode::Atan:
    return atan(a);
  case Opcode::Sinh:
    return sinh(a);
  case Opcode::Cosh:
    return cosh(a);
  case Opcode::Tanh:
    return tanh(a);
  case Opcode::Exp:
    return exp(a);
  case Opcode::Log:
    return log(a);
  case Opcode::Log10:
    return log10(a);
  default:
    llvm_unreachable("the opcode has no routine");
  }
}

Routine buildRoutine(Opcode op, DType type, bool hasFma) {
  Program program{{}, hasFma};
  Term a{&program, program.instrs.add(Opcode::Operand, type, {}, 0)};
  Term b{&program, program.instrs.add(Opcode::Operand, type, {}, 1)};
  if (op != Opcode::Sin && op != Opcode::Cos && op != Opcode::Tan)
    return {program.instrs.finish(formulaOf(op, a, b).id)};
  Term usual = circular(op, a, reduceAngle(a));
  Term isRare = isLargeAngle(a);
  Term wide = convert(a, DType::Float64);
  Term rare = convert(circular(op, wide, reduceLargeAngle(wide)), type);
  return {program.instrs.finish({usual.id, isRare.id}),
          program.instrs.finish(rare.id)};
}

} // namespace
} // namespace library

const Routine &routineFor(dag::Opcode op, DType type, bool hasFma) {
  static std::mutex mutex;
  static std::map<std::tuple<dag::Opcode, DType, bool>, Routine> routines;
  std::scoped_lock lock(mutex);
  auto [entry, isNew] = routines.try_emplace({op, type, hasFma});
  if (isNew)
    entry->second = library::buildRoutine(op, type, hasFma);
  return entry->second;
}

} // namespace dagplan::scalar
