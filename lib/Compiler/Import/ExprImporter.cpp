#include "ExprImporter.h"
#include "Fields.h"
#include "Ufuncs.h"

#include "dagplan/Support/Spelling.h"

using namespace mlir;

namespace dagplan::importer {
namespace {

using dag::InstrId;
using dag::Opcode;

enum class Form : uint8_t {
  Unary,
  Operator,
  SwappedOperator, ///< `>` and `>=`.
  Function,
  Logical, ///< The bitwise opcode, on truth values.
};

struct Head {
  StringRef name;
  Opcode op;
  Form form;
  bool chains = false;
};

constexpr auto heads = std::to_array<Head>({
    {"+", Opcode::Add, Form::Operator, true},
    {"*", Opcode::Mul, Form::Operator, true},
    {"&", Opcode::And, Form::Operator, true},
    {"|", Opcode::Or, Form::Operator, true},
    {"^", Opcode::Xor, Form::Operator, true},
    {"-", Opcode::Sub, Form::Operator},
    {"/", Opcode::Div, Form::Operator},
    {"//", Opcode::FloorDiv, Form::Operator},
    {"%", Opcode::Mod, Form::Operator},
    {"**", Opcode::Pow, Form::Operator},
    {"<<", Opcode::Shl, Form::Operator},
    {">>", Opcode::Shr, Form::Operator},
    {"==", Opcode::Eq, Form::Operator},
    {"!=", Opcode::Ne, Form::Operator},
    {"<", Opcode::Lt, Form::Operator},
    {"<=", Opcode::Le, Form::Operator},
    {">", Opcode::Lt, Form::SwappedOperator},
    {">=", Opcode::Le, Form::SwappedOperator},
    {"min", Opcode::Min, Form::Function, true},
    {"max", Opcode::Max, Form::Function, true},
    {"atan2", Opcode::Atan2, Form::Function},
    {"and", Opcode::And, Form::Logical, true},
    {"or", Opcode::Or, Form::Logical, true},
    {"neg", Opcode::Neg, Form::Unary},
    {"~", Opcode::Not, Form::Unary},
    {"abs", Opcode::Abs, Form::Unary},
    {"isnan", Opcode::IsNan, Form::Unary},
    {"real", Opcode::Real, Form::Unary},
    {"imag", Opcode::Imag, Form::Unary},
    {"conj", Opcode::Conj, Form::Unary},
    {"sqrt", Opcode::Sqrt, Form::Unary},
    {"sin", Opcode::Sin, Form::Unary},
    {"cos", Opcode::Cos, Form::Unary},
    {"tan", Opcode::Tan, Form::Unary},
    {"asin", Opcode::Asin, Form::Unary},
    {"acos", Opcode::Acos, Form::Unary},
    {"atan", Opcode::Atan, Form::Unary},
    {"sinh", Opcode::Sinh, Form::Unary},
    {"cosh", Opcode::Cosh, Form::Unary},
    {"tanh", Opcode::Tanh, Form::Unary},
    {"exp", Opcode::Exp, Form::Unary},
    {"log", Opcode::Log, Form::Unary},
    {"log10", Opcode::Log10, Form::Unary},
});

void requireCount(StringRef head, ArrayRef<Json> rest, size_t count,
                  bool orMore = false) {
  if (rest.size() < count || (rest.size() > count && !orMore))
    fail("'", head, "' takes ", count, orMore ? " or more" : "",
         " operands, but has ", rest.size());
}

PythonScalar requireScalar(const Json &value) {
  std::optional<PythonScalar> scalar = parseScalar(value);
  if (!scalar)
    failExpected("const", R"(a number, "nan", "inf" or "-inf")", value);
  return *scalar;
}

/// The opcode that combines elements of `type`, and the type that it works in.
std::pair<Opcode, DType> resolveReduction(const Json &name, DType type) {
  StringRef kind = toString(name, "reduce");
  if (kind == "all" || (kind == "min" && type == DType::Bool))
    return {Opcode::And, DType::Bool};
  if (kind == "any" || (kind == "max" && type == DType::Bool))
    return {Opcode::Or, DType::Bool};
  if (kind == "min" || kind == "max")
    return {kind == "min" ? Opcode::Min : Opcode::Max, type};
  if (kind != "sum" && kind != "prod")
    failExpected("reduce", "sum, prod, max, min, all or any", name);
  if (!isInexact(type))
    type = isUnsigned(type) ? DType::UInt64 : DType::Int64;
  return {kind == "sum" ? Opcode::Add : Opcode::Mul, type};
}

/// Recurses on the expression, whose depth appendKey has bounded.
class Translator {
public:
  Translator(ValueRange operands, int64_t axes)
      : operands(operands), axes(axes) {}

  dag::Expr run(const Json &expr, DType dtype) {
    return builder.finish(ufuncs.astype(translate(expr), dtype));
  }

private:
  Term translate(const Json &expr) {
    if (std::optional<PythonScalar> literal = parseScalar(expr))
      return *literal;
    if (expr.is(Json::Kind::String))
      return translateName(expr.asString());
    if (!expr.is(Json::Kind::List) || expr.asList().empty())
      failExpected("expr", "a literal, a name or [operator, ...]", expr);
    StringRef head = toString(expr.asList().front(), "an operator");
    ArrayRef<Json> rest = expr.asList().drop_front();
    if (head == "const")
      return translateConst(rest);
    if (head == "at")
      return translateAt(rest);
    if (head == "reduce")
      return translateReduce(rest);
    if (head == "cast") {
      requireCount(head, rest, 2);
      return ufuncs.astype(translate(rest[1]), toDType(rest[0], head));
    }
    if (head == "if")
      return translateIf(rest);
    if (head == "not") {
      requireCount(head, rest, 1);
      return ufuncs.applyUnary(Opcode::Not, ufuncs.truth(translate(rest[0])));
    }
    return translateHead(head, rest);
  }

  Term translateIf(ArrayRef<Json> rest) {
    requireCount("if", rest, 3);
    Term condition = translate(rest[0]);
    Term chosen = translate(rest[1]);
    return ufuncs.where(condition, chosen, translate(rest[2]));
  }

  Term translateHead(StringRef name, ArrayRef<Json> rest) {
    const Head *head = std::ranges::find(heads, name, &Head::name);
    if (head == heads.end()) {
      Spelling spelling(name, llvm::map_range(heads, std::mem_fn(&Head::name)));
      for (const char *form : {"const", "at", "reduce", "cast", "if", "not"})
        spelling.consider(form);
      fail("unknown operator '", name, "'", spelling.didYouMean());
    }
    requireCount(name, rest, head->form == Form::Unary ? 1 : 2, head->chains);
    Term left = translate(rest.front());
    if (head->form == Form::Unary)
      return ufuncs.applyUnary(head->op, left);
    for (const Json &next : rest.drop_front())
      left = combine(*head, left, translate(next));
    return left;
  }

  Term combine(const Head &head, const Term &left, const Term &right) {
    switch (head.form) {
    case Form::Operator:
      return ufuncs.applyOperator(head.op, left, right);
    case Form::SwappedOperator:
      return ufuncs.applyOperator(head.op, right, left);
    case Form::Logical:
      return builder.add(head.op, DType::Bool,
                         {ufuncs.truth(left), ufuncs.truth(right)});
    default:
      return ufuncs.applyBinary(head.op, left, right);
    }
  }

  InstrId read(Opcode op, int64_t operand, ArrayRef<InstrId> indices) {
    if (operand < 0 || std::cmp_greater_equal(operand, operands.size()))
      fail("the expression reads operand ", operand, ", but there are ",
           operands.size());
    return builder.add(op, dag::dtypeOf(operands[operand]), indices, operand);
  }

  InstrId translateName(StringRef name) {
    uint32_t number = 0;
    bool numbered = !name.substr(1).getAsInteger(10, number);
    if (numbered && name.starts_with("$"))
      return read(Opcode::Operand, number, {});
    for (auto [bound, var] : llvm::reverse(scope))
      if (bound == name)
        return var;
    if (!numbered || !name.starts_with("i") || number >= axes)
      fail("'", name,
           "' is no operand, no reduction variable in scope, and no ",
           "index of ", axes, " axes",
           didYouMean(name, llvm::make_first_range(scope)));
    return builder.add(Opcode::Index, DType::Int64, {}, number);
  }

  InstrId translateConst(ArrayRef<Json> rest) {
    requireCount("const", rest, 2);
    DType dtype = toDType(rest[0], "const");
    if (!isComplex(dtype) || !rest[1].is(Json::Kind::List))
      return builder.add(toConstant(requireScalar(rest[1]), dtype));
    ArrayRef<Json> parts = rest[1].asList();
    if (parts.size() != 2)
      failExpected("const", "[real, imaginary]", rest[1]);
    return builder.inexact(dtype, toDouble(requireScalar(parts[0])),
                           toDouble(requireScalar(parts[1])));
  }

  InstrId translateInteger(const Json &expr, StringRef what) {
    InstrId id = ufuncs.asArray(translate(expr));
    if (!isInteger(builder[id].type))
      fail(what, " must be an integer, but is ", dtypeName(builder[id].type));
    return ufuncs.astype(id, DType::Int64);
  }

  InstrId translateAt(ArrayRef<Json> rest) {
    requireCount("at", rest, 1, /*orMore=*/true);
    SmallVector<InstrId> indices;
    for (const Json &index : rest.drop_front())
      indices.push_back(translateInteger(index, "an index of 'at'"));
    return read(Opcode::At, toInteger(rest[0], "the operand of 'at'"), indices);
  }

  /// The bounds of one reduction see none of its variables.
  void bindVariables(ArrayRef<Json> ranges) {
    if (scope.size() + ranges.size() > dag::maxReductionLevels)
      fail("reductions nest more than ", dag::maxReductionLevels, " variables");
    SmallVector<std::pair<StringRef, InstrId>> bound;
    for (const Json &range : ranges) {
      if (toList(range, "reduce").size() != 3)
        failExpected("reduce", "[name, lower, upper]", range);
      ArrayRef<Json> parts = range.asList();
      StringRef name = toString(parts[0], "a reduction variable");
      if (parseScalar(parts[0]) || name.starts_with("$") ||
          llvm::is_contained(llvm::make_first_range(bound), name))
        fail("the reduction variable '", name, "' is reserved or repeated");
      InstrId lower = translateInteger(parts[1], "a reduction's bound");
      InstrId upper = translateInteger(parts[2], "a reduction's bound");
      bound.emplace_back(name,
                         builder.add(Opcode::Var, DType::Int64, {lower, upper},
                                     std::ssize(scope) + std::ssize(bound)));
    }
    scope.append(bound);
  }

  bool isAlwaysEmpty(InstrId var) const {
    const dag::Instr &lower = builder[builder[var].args[0]];
    const dag::Instr &upper = builder[builder[var].args[1]];
    return lower.op == Opcode::Const && upper.op == Opcode::Const &&
           lower.imm >= upper.imm;
  }

  InstrId translateReduce(ArrayRef<Json> rest) {
    requireCount("reduce", rest, 3);
    size_t outer = scope.size();
    bindVariables(toList(rest[1], "reduce"));
    InstrId value = ufuncs.asArray(translate(rest[2]));
    auto [op, type] = resolveReduction(rest[0], builder[value].type);
    value = ufuncs.astype(value, type);
    while (scope.size() > outer) {
      auto [name, var] = scope.pop_back_val();
      if ((op == Opcode::Min || op == Opcode::Max) && isAlwaysEmpty(var))
        fail("'", rest[0].asString(), "' over the empty range of '", name,
             "' has no value");
      value = builder.add(Opcode::Reduce, type, {var, value},
                          static_cast<int64_t>(op));
    }
    return value;
  }

  ValueRange operands;
  int64_t axes;
  dag::ExprBuilder builder;
  Ufuncs ufuncs{builder};
  /// The reduction variables, outermost first.
  SmallVector<std::pair<StringRef, InstrId>> scope;
};

template <typename T>
void appendBytes(std::string &key, T value) {
  key.append(reinterpret_cast<const char *>(&value), sizeof value);
}

void appendKey(std::string &key, const Json &expr, int depth) {
  if (depth > maxExprNesting)
    fail("the expression is nested more than ", maxExprNesting, " deep");
  appendBytes(key, expr.kind);
  appendBytes(key, expr.size);
  if (expr.is(Json::Kind::List)) {
    for (const Json &item : expr.asList())
      appendKey(key, item, depth + 1);
  } else if (expr.is(Json::Kind::String) || expr.is(Json::Kind::BigInteger)) {
    key += expr.asString();
  } else if (expr.is(Json::Kind::Float)) {
    appendBytes(key, expr.real);
  } else if (!expr.is(Json::Kind::Object)) {
    appendBytes(key, expr.integer);
  }
}

} // namespace

dag::ExprAttr ExprImporter::translate(const Json &expr, ValueRange operands,
                                      RankedTensorType type) {
  key.clear();
  appendKey(key, expr, 0);
  appendBytes(key, type.getElementType().getAsOpaquePointer());
  appendBytes(key, type.getRank());
  for (Value operand : operands)
    appendBytes(key, dag::dtypeOf(operand));
  dag::ExprAttr &attribute = cache[key];
  if (!attribute) {
    DType dtype = *dag::dtypeOfElement(type.getElementType());
    attribute = dag::ExprAttr::get(
        type.getContext(),
        Translator(operands, type.getRank()).run(expr, dtype));
  }
  return attribute;
}

} // namespace dagplan::importer
