// Finds the dtype and shape of an elementwise operation by the rules that the
// importer uses, and gives each Python scalar the dtype that it takes there.

#include "dagplan/Array/Elementwise.h"

#include "dagplan/Array/Operations.h"
#include "dagplan/Rules/Promotion.h"
#include "dagplan/Rules/Ufuncs.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <cmath>
#include <cstring>

namespace dagplan::array {
namespace {

using rules::Opcode;
using rules::PythonScalar;
using Complex = std::complex<double>;

const Node *nodeOf(const Term &term) {
  const auto *node = std::get_if<NodeRef>(&term);
  return node ? node->get() : nullptr;
}

bool isWeak(const Term &term) { return !nodeOf(term) || nodeOf(term)->isWeak; }

bool isWeakComplex(const Term &term) {
  return isWeak(term) && (nodeOf(term) ? isComplex(nodeOf(term)->dtype)
                                       : std::holds_alternative<Complex>(term));
}

/// The rules have no Python complex, so one gets the dtype in which it meets
/// `other`. The value of a traced scalar is not known, and does not matter.
rules::Argument argumentOf(const Term &term, const Term &other) {
  if (const auto *scalar = std::get_if<PythonScalar>(&term))
    return *scalar;
  if (isWeakComplex(term)) {
    bool isSingle =
        !isWeak(other) && realType(nodeOf(other)->dtype) == DType::Float32;
    return isSingle ? DType::Complex64 : DType::Complex128;
  }
  const Node &node = *nodeOf(term);
  if (!node.isWeak)
    return node.dtype;
  if (node.dtype == DType::Bool)
    return PythonScalar(false);
  return isFloat(node.dtype) ? PythonScalar(0.0)
                             : PythonScalar(rules::Int128{0});
}

NodeRef createInexact(DType dtype, Complex number) {
  std::complex<float> narrow(number);
  return realType(dtype) == DType::Float32 ? createLiteral(dtype, &narrow)
                                           : createLiteral(dtype, &number);
}

NodeRef createElementwise(std::string_view op, DType dtype, Operands operands) {
  rules::Shape shape;
  for (const NodeRef &operand : operands)
    if (!rules::broadcastWith(shape, operand->shape()))
      fail("the shapes ", describeShape(shape), " and ",
           describeShape(operand->shape()), " cannot be broadcast together");
  NodeRef node =
      createNode(Node::Kind::Elementwise, rules::ArrayType(dtype, shape),
                 std::move(operands));
  node->op = op;
  return node;
}

/// Converts a traced Python scalar. NumPy refuses an int that the dtype cannot
/// hold, and only the run can see that, so such an int is made an index that is
/// out of range.
NodeRef convertTraced(const NodeRef &scalar, DType dtype) {
  NodeRef converted = createElementwise("cast", dtype, {scalar});
  if (!isInteger(dtype) || !isInteger(scalar->dtype))
    return converted;
  NodeRef hasChanged =
      createElementwise("!=", DType::Bool, {converted, scalar});
  std::array<rules::IndexEntry, 1> position{rules::IndexArray{1}};
  NodeRef checked =
      index({reshape(converted, {1}),
             createElementwise("cast", DType::Int64, {hasChanged})},
            position);
  checked->purpose = "checks that a Python int fits the dtype that it meets";
  return checked;
}

/// Returns an array as it is, and a Python scalar in `dtype`.
NodeRef operandOf(const Term &term, DType dtype) {
  if (const auto *node = std::get_if<NodeRef>(&term))
    return (*node)->isWeak && (*node)->dtype != dtype
               ? convertTraced(*node, dtype)
               : *node;
  if (const auto *number = std::get_if<Complex>(&term))
    return createInexact(dtype, *number);
  const auto &scalar = std::get<PythonScalar>(term);
  if (isInexact(dtype))
    return createInexact(dtype, rules::toDouble(scalar));
  try {
    // The low bytes come first, so they are the value in any narrower dtype.
    int64_t bits = rules::encodeScalar(scalar, dtype);
    return createLiteral(dtype, &bits);
  } catch (const Error &error) {
    throw std::overflow_error(error.what());
  }
}

/// Returns a literal that the importer reads as the Python int or float `text`.
NodeRef createFixedLiteral(std::string text) {
  NodeRef node = createNode(Node::Kind::Literal, {DType::Int64, {}});
  node->fields = std::move(text);
  return node;
}

/// Small whole powers and square roots are computed without `pow`, but only if
/// the compiler sees the exponent.
NodeRef exponentOf(const Term &term, DType dtype) {
  NodeRef node = operandOf(term, dtype);
  if (node->kind != Node::Kind::Literal)
    return node;
  std::optional<double> exponent;
  if (const auto *scalar = std::get_if<PythonScalar>(&term))
    exponent = rules::toDouble(*scalar);
  else if (node->dtype == DType::Float64 && dtype == DType::Float64)
    exponent = std::bit_cast<std::array<double, 2>>(node->literal)[0];
  if (exponent == 0.5)
    return createFixedLiteral(nodeOf(term) ? R"(["const","float64",0.5])"
                                           : "0.5");
  if (!exponent || std::abs(*exponent) > 100 ||
      *exponent != std::floor(*exponent))
    return node;
  rules::checkExponent(dtype, int64_t(*exponent));
  const auto *scalar = std::get_if<PythonScalar>(&term);
  bool isInt = scalar && !std::holds_alternative<double>(*scalar);
  return nodeOf(term) ? createFixedLiteral(concat(R"(["const","float64",)",
                                                  int64_t(*exponent), "]"))
                      : createFixedLiteral(
                            concat(int64_t(*exponent), isInt ? "" : ".0"));
}

/// NumPy compares integers by value, even with one that the dtype cannot hold.
NodeRef comparedOperandOf(const Term &term, DType dtype) {
  const auto *scalar = std::get_if<PythonScalar>(&term);
  const auto *integer = scalar ? std::get_if<rules::Int128>(scalar) : nullptr;
  if (integer && isInteger(dtype) && !rules::fits(*integer, dtype))
    return createFixedLiteral(*integer < 0 ? "-18446744073709551616"
                                           : "18446744073709551616");
  // A traced int is compared in its own dtype for the same reason.
  return nodeOf(term) && isInteger(dtype) ? std::get<NodeRef>(term)
                                          : operandOf(term, dtype);
}

DType ownType(const Term &term) {
  return rules::typeOf(argumentOf(term, term));
}

} // namespace

NodeRef createLiteral(DType dtype, const void *bytes) {
  NodeRef node = createNode(Node::Kind::Literal, {dtype, {}});
  std::memcpy(node->literal.data(), bytes, itemSize(dtype));
  return node;
}

NodeRef apply(Opcode op, const Term &a) {
  DType type = ownType(a);
  NodeRef result = createElementwise(infoOf(op).graphName,
                                     rules::chooseLoop(op, type).resultType,
                                     {operandOf(a, type)});
  result->isWeak =
      nodeOf(a) && isWeak(a) && (op == Opcode::Neg || op == Opcode::Abs);
  return result;
}

NodeRef apply(Opcode op, const Term &a, const Term &b) {
  rules::Argument left = argumentOf(a, b), right = argumentOf(b, a);
  rules::Loop loop = rules::chooseLoop(op, left, right);
  // Python counts with its bools, where NumPy's arithmetic on them is logical.
  if ((nodeOf(a) || nodeOf(b)) && isWeak(a) && isWeak(b) &&
      itemSize(loop.argType) == 1 && hasTrait(op, rules::PythonOperator) &&
      !rules::accepts(op, DType::Bool))
    loop = rules::chooseLoop(op, DType::Int64);
  auto typed = isComparison(op) ? comparedOperandOf : operandOf;
  Operands operands;
  operands.reserve(2);
  operands.push_back(typed(a, loop.argType));
  bool hasArrayBase = nodeOf(a) && nodeOf(a)->kind != Node::Kind::Literal;
  operands.push_back(op == Opcode::Pow && hasArrayBase
                         ? exponentOf(b, loop.argType)
                         : typed(b, loop.argType));
  NodeRef result = createElementwise(infoOf(op).graphName, loop.resultType,
                                     std::move(operands));
  result->isWeak = (nodeOf(a) || nodeOf(b)) && isWeak(a) && isWeak(b) &&
                   hasTrait(op, rules::PythonOperator);
  return result;
}

NodeRef where(const Term &condition, const Term &a, const Term &b) {
  DType type = rules::commonType(argumentOf(a, b), argumentOf(b, a));
  return createElementwise("if", type,
                           {operandOf(condition, ownType(condition)),
                            operandOf(a, type), operandOf(b, type)});
}

NodeRef convert(const Term &a, rules::TypeRef type) {
  bool isExact = isInexact(type.dtype)
                     ? isComplex(type.dtype) || !isWeakComplex(a)
                     : isInteger(type.dtype) && !isInexact(ownType(a));
  NodeRef operand = operandOf(a, isExact ? type.dtype : ownType(a));
  if (!rules::broadcastsTo(operand->shape(), type.shape))
    fail("the shape ", describeShape(operand->shape()),
         " cannot be broadcast to ", describeShape(type.shape));
  NodeRef node = createNode(Node::Kind::Elementwise, type, {operand});
  node->op = "cast";
  return node;
}

} // namespace dagplan::array
