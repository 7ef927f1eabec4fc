#include "dagplan/Dialect/Dag/ExprVerifier.h"

#include "dagplan/Dialect/Dag/DagOps.h"

#include <bit>
#include <cmath>

using namespace mlir;

namespace dagplan::dag {
namespace {

using EmitError = function_ref<InFlightDiagnostic()>;

size_t arity(const Instr &instr) {
  switch (instr.op) {
  case Opcode::Const:
  case Opcode::Index:
  case Opcode::Operand:
    return 0;
  case Opcode::At:
    return instr.args.size();
  case Opcode::Cast:
    return 1;
  case Opcode::Select:
  case Opcode::MulAdd:
    return 3;
  default:
    return instr.op < Opcode::Neg ? 2 : 1;
  }
}

/// The result of an arithmetic opcode on arguments of `type`, if it takes them.
std::optional<DType> arithmeticResult(Opcode op, DType type) {
  auto when = [](bool allowed, DType result) {
    return allowed ? std::optional(result) : std::nullopt;
  };
  switch (op) {
  case Opcode::Add:
  case Opcode::Sub:
  case Opcode::Mul:
  case Opcode::Pow:
  case Opcode::Min:
  case Opcode::Max:
  case Opcode::Neg:
    return when(type != DType::Bool, type);
  case Opcode::FloorDiv:
  case Opcode::Mod:
    return when(isInteger(type) || isFloat(type), type);
  case Opcode::Atan2:
  case Opcode::MulAdd:
    return when(isFloat(type), type);
  case Opcode::Shl:
  case Opcode::Shr:
    return when(isInteger(type), type);
  case Opcode::And:
  case Opcode::Or:
  case Opcode::Xor:
  case Opcode::Not:
    return when(!isInexact(type), type);
  case Opcode::Eq:
  case Opcode::Ne:
  case Opcode::Lt:
  case Opcode::Le:
    return DType::Bool;
  case Opcode::Abs:
    return when(type != DType::Bool, realType(type));
  case Opcode::IsNan:
    return when(isInexact(type), DType::Bool);
  case Opcode::Real:
  case Opcode::Imag:
    return when(isComplex(type), realType(type));
  case Opcode::Conj:
    return when(isComplex(type), type);
  default:
    return when(isInexact(type), type);
  }
}

bool isRepresentable(const Instr &constant) {
  if (!isInexact(constant.type))
    return constant.imm == wrapInteger(constant.imm, constant.type);
  auto isSingle = [](int64_t bits) {
    auto value = std::bit_cast<double>(bits);
    return std::isnan(value) || static_cast<float>(value) == value;
  };
  return realType(constant.type) == DType::Float64 ||
         (isSingle(constant.imm) && isSingle(constant.imag));
}

bool isCombiner(int64_t op) {
  return llvm::any_of(
      std::array{Opcode::Add, Opcode::Mul, Opcode::Min, Opcode::Max,
                 Opcode::And, Opcode::Or},
      [&](Opcode combiner) { return op == static_cast<int64_t>(combiner); });
}

/// For an instruction with the right number of valid arguments.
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
           arithmeticResult(static_cast<Opcode>(instr.imm), argType(1)) ==
               instr.type;
  case Opcode::Select:
    return argType(0) == DType::Bool && argType(1) == instr.type &&
           argType(2) == instr.type;
  case Opcode::Bitcast:
    return itemSize(argType(0)) == itemSize(instr.type) &&
           (isFloat(instr.type) ? isInteger(argType(0))
                                : isInteger(instr.type) && isFloat(argType(0)));
  default:
    return allArgsAre(argType(0)) &&
           arithmeticResult(instr.op, argType(0)) == instr.type;
  }
}

bool broadcastsTo(ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  return from.size() <= to.size() &&
         llvm::equal(from, to.take_back(from.size()),
                     [](int64_t a, int64_t b) { return a == 1 || a == b; });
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
  if (read.op == Opcode::Operand && !broadcastsTo(type.getShape(), shape))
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
  if (instr.args.size() != arity(instr))
    return emitAboutInstr() << "takes " << arity(instr) << " arguments";
  if (llvm::any_of(instr.args, [&](InstrId arg) { return arg >= id; }))
    return emitAboutInstr() << "precedes one of its arguments";
  auto imm = static_cast<uint64_t>(instr.imm);
  if ((instr.op == Opcode::Index && imm >= axes) ||
      (instr.op == Opcode::Var && imm >= maxReductionLevels) ||
      (instr.op > Opcode::Reduce && imm != 0) ||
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
