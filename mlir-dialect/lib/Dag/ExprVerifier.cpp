// Checks the arguments, types and reads of each instruction, and the nesting of
// reductions.

#include "dagplan/Dialect/Dag/ExprVerifier.h"

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Rules/Promotion.h"

#include <bit>
#include <cmath>

using namespace mlir;

namespace dagplan::dag {
namespace {

using EmitError = function_ref<InFlightDiagnostic()>;

bool gives(Opcode function, DType argType, DType result) {
  return accepts(function, argType) && resultOf(function, argType) == result;
}

bool isRepresentable(const Instr &constant) {
  if (!isInexact(constant.type))
    return constant.imm == rules::wrapInteger(constant.imm, constant.type);
  auto isSingle = [](int64_t bits) {
    auto value = std::bit_cast<double>(bits);
    return std::isnan(value) || static_cast<float>(value) == value;
  };
  return realType(constant.type) == DType::Float64 ||
         (isSingle(constant.imm) && isSingle(constant.imag));
}

bool isCombiner(int64_t number) {
  return number >= 0 && number < std::ssize(rules::opcodeTable) &&
         hasTrait(static_cast<Opcode>(number), rules::Reduces);
}

/// The instruction must have the right number of arguments, all of them valid.
bool isWellTyped(const Expr &expr, const Instr &instr) {
  auto argType = [&](size_t k) { return expr[instr.args[k]].type; };
  auto allArgsAre = [&](DType type) {
    return llvm::all_of(instr.args,
                        [&](InstrId arg) { return expr[arg].type == type; });
  };
  switch (instr.op) {
  case Opcode::Const:
    return isRepresentable(instr);
  case Opcode::Operand:
  case Opcode::Cast:
    return true;
  case Opcode::At:
    return allArgsAre(DType::Int64);
  case Opcode::Index:
  case Opcode::Var:
    return instr.type == DType::Int64 && allArgsAre(DType::Int64);
  case Opcode::Reduce:
    return expr[instr.args[0]].op == Opcode::Var && isCombiner(instr.imm) &&
           gives(static_cast<Opcode>(instr.imm), argType(1), instr.type);
  case Opcode::Select:
    return argType(0) == DType::Bool && argType(1) == instr.type &&
           argType(2) == instr.type;
  case Opcode::Bitcast:
    return itemSize(argType(0)) == itemSize(instr.type) &&
           (isFloat(instr.type) ? isInteger(argType(0))
                                : isInteger(instr.type) && isFloat(argType(0)));
  default:
    return allArgsAre(argType(0)) && gives(instr.op, argType(0), instr.type);
  }
}

LogicalResult verifyRead(const Instr &read, TypeRange operands,
                         ArrayRef<int64_t> shape, EmitError emitError) {
  if (read.imm < 0 || std::cmp_greater_equal(read.imm, operands.size()))
    return emitError() << "the expression reads operand " << read.imm
                       << ", but there are " << operands.size();
  auto type = cast<ShapedType>(operands[read.imm]);
  auto emitAboutOperand = [&] {
    return emitError() << "operand " << read.imm << " is " << describeType(type)
                       << ", ";
  };
  if (dtypeOfElement(type.getElementType()) != read.type)
    return emitAboutOperand() << "but is read as " << dtypeName(read.type);
  if (read.op == Opcode::At && type.getRank() != std::ssize(read.args))
    return emitAboutOperand()
           << "but is read with " << read.args.size() << " indices";
  if (read.op == Opcode::Operand &&
      !rules::broadcastsTo(type.getShape(), shape))
    return emitAboutOperand()
           << "which does not broadcast to " << describeShape(shape);
  return success();
}

LogicalResult verifyInstr(const Expr &expr, InstrId id, size_t axes,
                          EmitError emitError) {
  const Instr &instr = expr[id];
  auto emitAboutInstr = [&] {
    return emitError() << "t" << id << " (" << opcodeName(instr.op) << ") ";
  };
  if (int arity = infoOf(instr.op).arity;
      arity != rules::OpcodeInfo::anyArity && arity != std::ssize(instr.args))
    return emitAboutInstr() << "takes " << arity << " arguments";
  if (llvm::any_of(instr.args, [&](InstrId arg) { return arg >= id; }))
    return emitAboutInstr() << "precedes one of its arguments";
  auto imm = static_cast<uint64_t>(instr.imm);
  if ((instr.op == Opcode::Index && imm >= axes) ||
      (instr.op == Opcode::Var && imm >= maxReductionLevels) ||
      (!hasTrait(instr.op, rules::HasImmediate) && imm != 0) ||
      (instr.imag != 0 &&
       (instr.op != Opcode::Const || !isComplex(instr.type))))
    return emitAboutInstr() << "has an immediate that is out of range";
  if (isWellTyped(expr, instr))
    return success();
  InFlightDiagnostic error = emitAboutInstr();
  error << "cannot give " << dtypeName(instr.type) << " from (";
  llvm::interleaveComma(instr.args, error, [&](InstrId arg) {
    error << dtypeName(expr[arg].type);
  });
  return error << ")";
}

/// Checks that each Var is used only under a Reduce of it, in order of level.
LogicalResult verifyScopes(const Expr &expr, EmitError emitError) {
  std::vector<SmallVector<InstrId, 2>> freeVars(expr.instrs.size());
  for (auto [id, instr] : llvm::enumerate(expr.instrs)) {
    SmallVector<InstrId, 2> &vars = freeVars[id];
    for (InstrId arg : instr.args)
      for (InstrId var : freeVars[arg])
        if (!llvm::is_contained(vars, var))
          vars.push_back(var);
    int64_t level = maxReductionLevels;
    if (instr.op == Opcode::Var)
      level = instr.imm;
    if (instr.op == Opcode::Reduce) {
      level = expr[instr.args[0]].imm;
      llvm::erase(vars, instr.args[0]);
    }
    if (vars.size() > maxReductionLevels ||
        llvm::any_of(vars, [&](InstrId var) { return expr[var].imm >= level; }))
      return emitError() << "t" << id
                         << " takes a variable from outside whose level is not "
                            "below its own";
    if (instr.op == Opcode::Var)
      vars.push_back(id);
  }
  for (InstrId result : expr.results)
    if (!freeVars[result].empty())
      return emitError() << "the variable t" << freeVars[result].front()
                         << " is used outside its reduction";
  return success();
}

} // namespace

LogicalResult verifyExpr(const Expr &expr, TypeRange operands,
                         ArrayRef<int64_t> shape, EmitError emitError) {
  bool hasVars = false;
  for (auto [id, instr] : llvm::enumerate(expr.instrs)) {
    if (failed(verifyInstr(expr, id, shape.size(), emitError)))
      return failure();
    if ((instr.op == Opcode::Operand || instr.op == Opcode::At) &&
        failed(verifyRead(instr, operands, shape, emitError)))
      return failure();
    hasVars |= instr.op == Opcode::Var;
  }
  for (InstrId result : expr.results)
    if (result >= expr.instrs.size())
      return emitError() << "the result t" << result << " does not exist";
  return hasVars ? verifyScopes(expr, emitError) : success();
}

} // namespace dagplan::dag
