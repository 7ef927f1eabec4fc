// Evaluates the maps that compute an extent, with Python's exact arithmetic.

#include "Extents.h"

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Dialect/Dag/Elements.h"
#include "dagplan/Rules/PythonScalar.h"
#include "dagplan/Support/Fail.h"

#include <bit>
#include <cmath>

using namespace mlir;

namespace dagplan::importer {
namespace {

using dag::Opcode;
using rules::Int128, rules::PythonScalar, rules::toDouble, rules::toInt128;

PythonScalar valueOf(DType type, int64_t imm) {
  if (isComplex(type))
    fail("it is computed with complex numbers");
  if (isFloat(type))
    return std::bit_cast<double>(imm);
  return isSigned(type) ? Int128{imm} : Int128{static_cast<uint64_t>(imm)};
}

/// Exact arithmetic agrees with NumPy's wherever that does not wrap or divide
/// by zero, and an extent that does either is a mistake.
PythonScalar evaluateInstr(const dag::Instr &instr,
                           ArrayRef<PythonScalar> args) {
  auto isNegative = [&] { return toDouble(args[0]) < 0; };
  auto negated = [&] { return applyPython(Opcode::Sub, false, args[0]); };
  switch (instr.op) {
  case Opcode::Cast:
    if (isInteger(instr.type) && std::holds_alternative<double>(args[0]))
      return std::trunc(toDouble(args[0]));
    return args[0];
  case Opcode::Select:
    return args[toDouble(args[0]) != 0 ? 1 : 2];
  case Opcode::Min:
  case Opcode::Max:
    if (std::isnan(toDouble(args[1])))
      return args[1];
    return instr.op == Opcode::Min ? std::min(args[0], args[1])
                                   : std::max(args[0], args[1]);
  case Opcode::Neg:
    return negated();
  case Opcode::Abs:
    return isNegative() ? negated() : args[0];
  case Opcode::Not:
    return instr.type == DType::Bool ? toInt128(args[0]) ^ 1
                                     : ~toInt128(args[0]);
  case Opcode::Sqrt:
    return std::sqrt(toDouble(args[0]));
  default:
    if (!hasTrait(instr.op, rules::PythonOperator))
      fail("it is computed with '", opcodeName(instr.op), "'");
    return applyPython(instr.op, args[0], args[1]);
  }
}

int64_t evaluateExpr(const dag::Expr &expr, ArrayRef<int64_t> operands) {
  SmallVector<int64_t> values;
  for (const dag::Instr &instr : expr.instrs) {
    SmallVector<PythonScalar, 3> args;
    for (dag::InstrId arg : instr.args)
      args.push_back(valueOf(expr[arg].type, values[arg]));
    if (instr.op == Opcode::Const)
      values.push_back(instr.imm);
    else if (instr.op == Opcode::Operand || instr.op == Opcode::At)
      values.push_back(operands[instr.imm]);
    else
      values.push_back(
          rules::encodeScalar(evaluateInstr(instr, args), instr.type));
  }
  return values[expr.results.front()];
}

} // namespace

int64_t Extents::evaluate(Value node) {
  if (!isInteger(dag::dtypeOf(node)))
    fail("it is ", dag::describeType(node.getType()), ", not an integer");
  SmallVector<Value> stack{node};
  while (!stack.empty()) {
    Value value = stack.back();
    Operation *op = value.getDefiningOp();
    if (!isa<dag::SizeOp, dag::ConstantOp, dag::MapOp>(op) ||
        !dag::shapeOf(value).empty())
      fail("it depends on '", dag::nodeId(op->getLoc()),
           "', which is not a scalar size, constant or map");
    size_t depth = stack.size();
    for (Value operand : op->getOperands())
      if (!known.contains(operand))
        stack.push_back(operand);
    if (stack.size() > depth || known.contains(stack.pop_back_val()))
      continue;
    int64_t imm = 0;
    if (auto size = dyn_cast<dag::SizeOp>(op))
      imm = size.getValueAttr().getInt();
    else if (auto constant = dyn_cast<dag::ConstantOp>(op))
      imm =
          dag::elementAt(dag::dtypeOf(value), constant.getData().getBytes(), 0)
              .imm;
    else
      imm = evaluateExpr(cast<dag::MapOp>(op).getExpr().getValue(),
                         llvm::map_to_vector(op->getOperands(), [&](Value v) {
                           return known.at(v);
                         }));
    known[value] = imm;
  }
  return rules::encodeScalar(valueOf(dag::dtypeOf(node), known.at(node)),
                             DType::Int64);
}

} // namespace dagplan::importer
